"""A policy gate for AI agents. One WebAssembly module makes every decision, and this package does its I/O."""

from ._approval import ApprovalGate as ApprovalGate, terminal_approver as terminal_approver
from ._errors import DeniedError as DeniedError, NothingDoneError as NothingDoneError, ToolgateError as ToolgateError
from ._policy import Policy as Policy, allowed as allowed, blocked as blocked, load_policy as load_policy
from ._registry import Registry as Registry
from ._session import Session as Session
