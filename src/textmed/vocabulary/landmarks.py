"""The few concepts that the code itself has to know."""

NEOPLASM = "MESH:D009369"
CANCER = "MONDO:0004992"
GENETIC_DISEASE = "MESH:D030342"
SURGERY = "MESH:D013514"
VACCINE = "MESH:D014612"
PREGNANCY = "TM:pregnancy"
DIALYSIS = "MESH:D006435"

# What a table may give in place of a concept, to say what sort of record a code is.
IRRELEVANT = "(irrelevant)"
HISTORY = "(history)"
FAMILY = "(family)"
ALLERGY = "(allergy)"
CURRENT = "(current)"  # A treatment that goes on, though a diagnosis code records it: dialysis.
ROLES = frozenset({IRRELEVANT, HISTORY, FAMILY, ALLERGY, CURRENT})
# Before a concept's id in a table of codes: the code might be an instance of it.
POSSIBLY = "?"
# Likewise: the code is no instance of it, whatever its name or its parents' names suggest.
NEVER = "!"
