"""The few SVG elements that all the art is made of. No text ever goes into one."""


def circle(x: float, y: float, radius: float, fill: str, more: str = "") -> str:
    return f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" {more}/>'


def box(
    x: float, y: float, width: float, height: float, radius: float, fill: str, more: str = ""
) -> str:
    size = f'width="{width}" height="{height}"'
    return f'<rect x="{x}" y="{y}" {size} rx="{radius}" fill="{fill}" {more}/>'


def shape(path: str, fill: str, more: str = "") -> str:
    return f'<path d="{path}" fill="{fill}" {more}/>'


def line(path: str, colour: str, width: float) -> str:
    return shape(path, "none", stroke(colour, width))


def stroke(colour: str, width: float) -> str:
    """The attributes that give an element an outline."""
    ends = 'stroke-linecap="round" stroke-linejoin="round"'
    return f'stroke="{colour}" stroke-width="{width}" {ends}'


def moved(x: float, y: float, art: str, scale: float = 1) -> str:
    return f'<g transform="translate({x} {y}) scale({scale})">{art}</g>'
