"""The transfer behind spyne: `python3 soap_bank.py PORT 1.1`, or `1.2`."""

import sys
from wsgiref.simple_server import make_server

from ledger import changes
from spyne import Application, ComplexModel, Double, Integer, ServiceBase, rpc
from spyne.protocol.soap import Soap11, Soap12
from spyne.server.wsgi import WsgiApplication


class Changes(ComplexModel):
    payer = Double
    payee = Double


class Bank(ServiceBase):
    @rpc(Integer(ge=0, le=3, min_occurs=1, nillable=False), Double(ge=0, le=50000), _returns=Changes)
    def transfer(self, mode: int, amount: float) -> Changes:
        return Changes(**changes(mode, amount or 0.0))


if __name__ == "__main__":
    soap, validator = (Soap12, "soft") if sys.argv[2] == "1.2" else (Soap11, "lxml")
    application = Application([Bank], "urn:bank", in_protocol=soap(validator=validator), out_protocol=soap())
    make_server("127.0.0.1", int(sys.argv[1]), WsgiApplication(application)).serve_forever()
