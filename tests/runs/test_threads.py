"""Worker threads and the threads of BLAS."""

from threadpoolctl import threadpool_info, threadpool_limits

from engine.workers import Task, Workers, _thread_pools


def blas_threads(*_):
    ours = {pool["filepath"] for pool in _thread_pools().info() if pool["user_api"] == "blas"}
    return [pool["num_threads"] for pool in threadpool_info() if pool["filepath"] in ours]


def test_blas_has_one_thread_within_workers_and_gets_its_own_back():
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        within = Workers(jobs=2).run([Task("step", str(key), blas_threads, None) for key in range(2)], list)
        assert within == [[1] * len(before)] * 2
        assert blas_threads() == before
