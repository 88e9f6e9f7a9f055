"""The section of a game's page that shows its shipped guide. `python -m tests.guides GAME` rewrites it."""

import re
import sys
import textwrap
from pathlib import Path

from montecard.app.published import shipped_guide
from montecard.reports.pages import page_of
from montecard.reports.pages.guide import terms
from montecard.sim.language import speaking

PAGES = Path(__file__).parents[1] / "docs" / "games"
SECTION = re.compile(r"^(## Guide\n.*?)?(?=^## Strategies\n)", re.MULTILINE | re.DOTALL)


@speaking("en")
def section(game):
    data = shipped_guide(game).to_dict()
    page = page_of(data)
    table = f"With {data['player_count']} players: {page.finding} {' '.join(page.warnings)}"
    (how,) = (note for note in page.notes if note.code == "how_to_follow")
    how += " [Learn to play](../play.md) has the method."
    rules = "\n".join(rule["text"] for rule in data["advice"])
    parts = [
        "## Guide",
        textwrap.fill(table, 120),
        "\n".join(f"{place}. {step}" for place, step in enumerate(page.steps, 1)),
        *(textwrap.fill(term, 120) for term in terms(data)),
        textwrap.fill(how, 120),
        f"`{data['command']}` made it. As a strategy file:",
        f"```text\nextends {data['start']}\n{rules}\n```",
    ]
    return "\n\n".join(parts) + "\n\n"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        file = PAGES / f"{name}.md"
        file.write_text(SECTION.sub(section(name).replace("\\", r"\\"), file.read_text("utf-8"), 1), "utf-8")
