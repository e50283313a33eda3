"""Saywell's cost as a share of openai-agents', from one run's results."""

from matplotlib.figure import Figure

ROWS = (
    ("Prompt bytes", "prompts", "Saywell 1x", "openai-agents 1x", "prompt KB"),
    ("Prompt bytes, 10x catalogue", "prompts", "Saywell 10x", "openai-agents 10x", "prompt KB"),
    ("Billed prompt bytes", "prompts", "Saywell 1x", "openai-agents 1x", "billed KB"),
    ("Billed prompt bytes, 10x catalogue", "prompts", "Saywell 10x", "openai-agents 10x", "billed KB"),
    ("Model calls", "prompts", "Saywell 1x", "openai-agents 1x", "calls"),
    ("CPU", "cpu", "Saywell 1x", "openai-agents 1x", "CPU ms"),
    ("Memory", "cpu", "Saywell 1x", "openai-agents 1x", "memory MB"),
    ("Start to first reply, warm", "start", "Saywell, warm", "openai-agents", "seconds"),
)


def draw(results, path):
    shares = {
        label: results[part][ours][unit] / results[part][theirs][unit]
        for label, part, ours, theirs, unit in ROWS
    }
    figure = Figure(figsize=(7, 3.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    colours = ["#2a7f62" if share <= 1 else "#b5651d" for share in shares.values()]
    axes.bar_label(axes.barh(list(shares), list(shares.values()), color=colours), fmt="%.2f", padding=3)
    axes.axvline(1, color="#444444", linewidth=1, zorder=0)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("Saywell as a share of openai-agents (fake model; less is better)")
    figure.savefig(path)
