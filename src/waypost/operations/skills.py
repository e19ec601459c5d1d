"""The skills, for calling by hand."""

from __future__ import annotations

from waypost.base.result import Listing, Result
from waypost.operations.spec import ANYONE, Call, operation

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class SkillLine(Result):
    name: str
    description: str
    file: str

    def render(self) -> str:
        own = f" ({self.file})" * (not self.file.startswith("waypost:"))
        return f"{self.name:<21} {self.description.partition('. ')[0].rstrip('.')}.{own}"


@operation(callers=ANYONE, read_only=True)
def list_(call: Call) -> Result:
    """List the skills.

    Example: waypost skills list
    """
    from waypost.loops.skills import Skills

    skills, faults = Skills(call.project).readable()
    return Listing([SkillLine(each.name, each.description, each.file) for each in skills], 0, faults)


@operation(callers=ANYONE, read_only=True)
def show(call: Call, name: str) -> Result:
    """Show a skill as an agent gets it, with the overlays for this project's languages.

    Args:
        name: the skill

    Example: waypost skills show debugging
    """
    from waypost.loops.skills import Skills

    return Skills(call.project).get(name)


@operation(callers=ANYONE, reaches_out=True)
def install(call: Call, name: Sequence[str] = (), *, agent: Sequence[str] = ()) -> Result:
    """Copy skills to where coding clients find them, as waypost-NAME.

    Args:
        name: only these skills
        agent: a client; by default, each one that is connected

    Example: waypost skills install tdd debugging --agent claude
    """
    from waypost.agents.install import install_skills

    return install_skills(call.project, list(name), list(agent))
