from ros.conftest import harness, pytest_pycollect_makemodule

__all__ = ["harness", "pytest_pycollect_makemodule"]
