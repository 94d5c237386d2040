"""What the forge adds to the core. Skills that were drafted from observed workflows are installed here too."""

from learnings.forge import prompts
from learnings.forge.installing import install, uninstall
from learnings.forge.kinds import KINDS
from learnings.promote.plan import Installer

INSTALLERS = dict.fromkeys(KINDS, Installer(install, uninstall)) | {"prompt": prompts.INSTALLER}
