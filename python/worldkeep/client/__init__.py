"""A client of the worldkeep service. docs/python.md is the guide."""
from .cells import Cells
from .client import Client, connect
from .column import Column, Section, column_address
from .errors import Error, Refused
from .lease import Lease
from .streams import Views

__all__ = [
    "Cells",
    "Client",
    "Column",
    "Error",
    "Lease",
    "Refused",
    "Section",
    "Views",
    "column_address",
    "connect",
]
