"""A precision-recall curve as an SVG picture."""

from kgx.evaluation.scoring import Figures, Judgement

_SIDE, _MARGIN = 400, 56


def _point(figures: Figures) -> tuple[float, float]:
    return round(_MARGIN + figures.recall * _SIDE, 1), round(_MARGIN + (1 - figures.precision) * _SIDE, 1)


def precision_recall_svg(judgement: Judgement, threshold: float) -> str:
    size, far, middle = _SIDE + 2 * _MARGIN, _MARGIN + _SIDE, _MARGIN + _SIDE // 2
    parts = [f'<rect width="{size}" height="{size}" fill="white"/>']
    for fifth in range(6):
        at = _MARGIN + _SIDE * fifth // 5
        parts += [
            f'<path d="M{at} {_MARGIN}V{far}M{_MARGIN} {at}H{far}" stroke="#ddd"/>',
            f'<text x="{at}" y="{far + 18}">{fifth / 5}</text>',
            f'<text x="{_MARGIN - 16}" y="{at + 4}">{(5 - fifth) / 5}</text>',
        ]
    line = " ".join("{},{}".format(*_point(figures)) for figures in judgement.curve().values())
    chosen = judgement.figures(threshold)
    x, y = _point(chosen)
    parts += [
        f'<text x="{middle}" y="{far + 42}">recall</text>',
        f'<text transform="translate(18 {middle}) rotate(-90)">precision</text>',
        f'<polyline points="{line}" fill="none" stroke="#2563eb" stroke-width="2"/>',
        f'<circle cx="{x}" cy="{y}" r="5" fill="#dc2626"/>',
        f'<text x="{middle}" y="32">At {threshold}: precision {chosen.precision}, recall {chosen.recall}</text>',
    ]
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{size}" {style}>'
    return "\n".join([opening, *parts, "</svg>\n"])
