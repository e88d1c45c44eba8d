"""Notes on a run as a whole, those that frame another text, and the system's refusals."""

from engine.text.catalogue import N_

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "text": "{text}",  # Words that were stored as such: by run format 1, or from an error that had no code.
    "about_column": N_("{column}: {note}"),
    # What the operating system refused. Each follows a colon, as in "Cannot write {path}: {cause}."
    "not_there": N_("there is no such file or folder"),
    "not_permitted": N_("permission is denied"),
    "read_only_disk": N_("the disk is read-only"),
    "disk_full": N_("the disk is full"),
    "is_folder": N_("it is a folder, not a file"),
    "not_folder": N_("a part of its path is a file, not a folder"),
    "path_taken": N_("something else already has that name"),
    "name_too_long": N_("its name is too long"),
    "link_loop": N_("it is a shortcut that leads back to itself"),
    "in_use": N_("another program is using it"),
    "not_this_machine": N_("that is not an address of this machine"),
    "disk_fault": N_("the disk or the connection to it failed"),
    "system_says": N_('the system says "{text}"'),
}
