"""The comparison with the peers as an SVG: a panel of bars for each workload."""

from report import Results, number

COLUMNS, PANEL_WIDTH, PANEL_HEIGHT, ROW_HEIGHT = 2, 430, 168, 21
LABEL_WIDTH, BAR_WIDTH, MARGIN = 92, 250, 16
COLOURS = {"tenon": "#c2570c", "floor": "#c9ced4"}
PEER_COLOUR, MUTED = "#64788c", "#59636e"
CAPTION = "Cost of a run; shorter is better. The floor is bare libcurl. A broken bar is cut short."
# A longer bar is cut, or the slowest peer would flatten all the others.
LONGEST_OVER_TENON = 25


def tag(name: str, content: str = "", **attributes: object) -> str:
    written = "".join(f' {key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{name}{written}>{content}</{name}>"


def panel(workload: str, unit: str, values: dict[str, float]) -> str:
    scale = min(max(values.values()), LONGEST_OVER_TENON * values["tenon"])
    title = f"{workload} {tag('tspan', f'({unit})', font_weight='normal', fill=MUTED)}"
    parts = [tag("text", title, y=14, font_weight="bold")]
    for i, (client, value) in enumerate(sorted(values.items(), key=lambda item: item[1])):
        y, width = 26 + i * ROW_HEIGHT, max(1, round(BAR_WIDTH * min(value / scale, 1)))
        end, colour = LABEL_WIDTH + width, COLOURS.get(client, PEER_COLOUR)
        line = {"y": y + 12, "font_weight": "bold" if client == "tenon" else "normal"}
        parts += [
            tag("text", client, x=LABEL_WIDTH - 8, text_anchor="end", **line),
            tag("rect", x=LABEL_WIDTH, y=y, width=width, height=15, fill=colour),
            tag("text", number(value), x=end + 6, **line),
        ]
        if value > scale:
            parts.append(tag("path", d=f"M{end - 18} {y + 17}l7-19", stroke="#fff", stroke_width=4))
    return "\n".join(parts)


def draw(results: Results) -> str:
    width = COLUMNS * PANEL_WIDTH + MARGIN
    height = -(-len(results) // COLUMNS) * PANEL_HEIGHT + 3 * MARGIN
    parts = [
        tag("title", "What a run costs Tenon, its peers and bare libcurl"),
        tag("rect", width=width, height=height, fill="#fff"),
        tag("text", CAPTION, x=MARGIN, y=height - MARGIN, fill=MUTED),
    ]
    for i, (workload, by) in enumerate(results.items()):
        x, y = MARGIN + i % COLUMNS * PANEL_WIDTH, MARGIN + i // COLUMNS * PANEL_HEIGHT
        bars = panel(workload, by["tenon"].unit, {name: r.value for name, r in by.items()})
        parts.append(tag("g", bars, transform=f"translate({x} {y})"))
    style = {"font_family": "sans-serif", "font_size": 13, "fill": "#1f2328"}
    frame = {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {height}"}
    return tag("svg", "\n".join(parts), **frame, width=width, **style) + "\n"
