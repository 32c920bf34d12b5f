"""A client for Stillroom, long-term memory for AI agents."""

from ._base import Result, Scope, StillroomError
from ._clients import AsyncClient, Client
from ._helpers import Conversation, WorkflowRun
from ._resilient import AsyncResilientClient, ResilientClient

__all__ = [
    "AsyncClient",
    "AsyncResilientClient",
    "Client",
    "Conversation",
    "ResilientClient",
    "Result",
    "Scope",
    "StillroomError",
    "WorkflowRun",
]
