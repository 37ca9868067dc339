"""Stands in for a worker: hands the worker's pipes and its code to the test's process, and waits to be ended."""

import os
import signal
import socket
import struct
import sys

if __name__ == "__main__":
    channel, code = socket.socket(fileno=int(sys.argv[1])), sys.argv[-1].encode()
    socket.send_fds(channel, [struct.pack("<I", len(code))], [3, 4])
    channel.sendall(code)
    os.close(3)
    os.close(4)
    signal.pause()
