"""Makes a virtual agent nod like a person."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agent_nod.planning.planner import NodPlanner

__all__ = ["NodPlanner"]


def __getattr__(name: str) -> Any:
    # The planner takes a while to import, which `--help` and `motion` should not pay.
    if name == "NodPlanner":
        from agent_nod.planning.planner import NodPlanner

        return NodPlanner
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
