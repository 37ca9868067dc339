"""mumt's Python worker. `boot.py` loads it, and `worker.py` answers the requests of docs/workers.md."""
