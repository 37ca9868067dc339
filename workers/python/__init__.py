"""mumt's Python worker. `boot.py` loads it, and `worker.py` answers the requests of workers/README.md."""
