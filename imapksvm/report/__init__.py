"""How the filter has done, as figures and as one self-contained page."""
