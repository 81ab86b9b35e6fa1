"""The Sankey's geometry, and which small teams and repositories it folds."""

import random
from itertools import pairwise

import pytest

HEIGHT, GAP, SLOT = 520, 10, 16
# Any of the server's files gives the modules an origin, and this one runs no page.
BLANK = "/static/icon.svg"
LAY_OUT = """async ([routes, columns, height]) =>
  (await import("/static/figures/investment/sankey-layout.js")).layOut(routes, columns, height)"""
FOLD = """async (flows) => {
  const { folded, membersOf, REPOS } = await import("/static/figures/investment/sides.js");
  return folded(membersOf(flows, REPOS, "units"), { drawn: 3 }).map(({ name }) => name);
}"""
COLUMNS = [[f"{side}{number}" for number in range(12)] for side in "abc"]


def crowd(seed):
    chance = random.Random(seed)
    return [([*map(chance.choice, COLUMNS)], chance.paretovariate(0.5)) for _ in range(200)]


LAYOUTS = {
    "one route": [(["a0", "b0", "c0"], 0.01)],
    "routes that share a band": [(["a0", "b0", "c0"], 3), (["a0", "b0", "c1"], 1)],
    "crossing routes": [(["a0", "b1", "c0"], 2), (["a1", "b0", "c1"], 5), (["a0", "b0", "c0"], 1)],
    "a giant among specks": [([*path], 1) for path in zip(*COLUMNS, strict=True)]
    + [(["a5", "b5", "c5"], 1e9)],
    **{f"crowd {seed}": crowd(seed) for seed in range(5)},
}
FOLDS = [
    ({"a": 3, "b": 2, "c": 1}, []),
    ({"d": 1, "c": 2, "b": 3, "a": 4}, ["c", "d"]),
    ({"a": 3, "b": 2, "c": 1, "nothing": 0, None: 1}, []),
    ({"a": 5, "b": 4, "c": 3, "d": 2, None: 1}, ["c", "d"]),
]


def check_columns(nodes, routes, case):
    scale, filled = nodes[0]["height"] / nodes[0]["value"], []
    for ids in COLUMNS:
        column = [node for node in nodes if node["id"] in ids]
        used = [id for id in ids if any(id in path for path, _ in routes)]
        assert [node["id"] for node in column] == used, case
        slots = []
        for node in column:
            value = sum(value for path, value in routes if node["id"] in path)
            assert node["height"] == pytest.approx(value * scale), case
            middle, half = node["top"] + node["height"] / 2, max(SLOT, node["height"]) / 2
            slots.append((middle - half, middle + half))
        assert slots[0][0] > -1e-6, case
        assert slots[-1][1] < HEIGHT + 1e-6, case
        assert all(below[0] - above[1] > GAP - 1e-6 for above, below in pairwise(slots)), case
        filled.append(sum(end - start for start, end in slots) + GAP * (len(slots) - 1))
    assert max(filled) == pytest.approx(HEIGHT), case


def check_bands(nodes, bands, case):
    """Bands cover each side of a node exactly, in the order of their other ends."""
    tops = {node["id"]: node["top"] for node in nodes}
    for node in nodes:
        for own, other, edge, bare in (("from", "to", "start", 2), ("to", "from", "end", 0)):
            attached = [band for band in bands if band[own] == node["id"]]
            reached = node["top"]
            for band in sorted(attached, key=lambda band: tops[band[other]]):
                assert band[edge] == pytest.approx(reached), case
                reached += band["height"]
            assert reached == pytest.approx(
                node["top"] + node["height"] * (node["column"] != bare)
            ), case


async def test_nodes_fit_bands_add_up_and_only_small_members_are_folded(rig, open_tab):
    page = (await open_tab(rig.url, BLANK, expected=["404"])).page
    columns = [{"ids": ids, "gap": GAP} for ids in COLUMNS]
    for name, routes in LAYOUTS.items():
        given = [{"path": path, "value": value} for path, value in routes]
        drawn = await page.evaluate(LAY_OUT, [given, columns, HEIGHT])
        check_columns(drawn["nodes"], routes, name)
        check_bands(drawn["nodes"], drawn["bands"], name)

    for units, expected in FOLDS:
        flows = [{"repo": repo, "theme": "RISK", "units": count} for repo, count in units.items()]
        assert await page.evaluate(FOLD, flows) == expected, units
