"""What observing adds to the core."""

from learnings.hosts.skills import SKILLS_FOLDER, skill_problems
from learnings.promote.copies import copier

INSTALLERS = {"skill": copier(lambda workspace, name: workspace.root / SKILLS_FOLDER / name, skill_problems)}
