"""One reader for each format of trial file."""

from textmed.trials.formats import aact, api_json, criteria_table, id_list, legacy_xml, protocol_text
from textmed.trials.formats.interface import Reader

# A file goes to the first reader that takes it, so the least choosy comes last.
READERS: tuple[Reader, ...] = (
    api_json.read,
    legacy_xml.read,
    aact.read,
    criteria_table.read,
    id_list.read,
    protocol_text.read,
)
