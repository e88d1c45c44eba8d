from hypothesis import settings

# The same examples every time, and no deadline, since the first one may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
