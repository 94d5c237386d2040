"""What the forge adds to the core. Skills that were drafted from observed workflows are installed here too."""

from learnings.extras.forge import prompts
from learnings.extras.forge.installing import plan_install, plan_uninstall, plan_withdrawal
from learnings.extras.part import Part
from learnings.promote.plan import Installer


class ForgePart(Part):
    def make_installer(self, kind: str) -> Installer:
        return prompts.INSTALLER if kind == "prompt" else Installer(plan_install, plan_uninstall, plan_withdrawal)
