"""The commands of this part: flags in, text or JSON out."""
