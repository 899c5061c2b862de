"""The results as a Markdown table."""

from statistics import geometric_mean

from .measure import Result


def table(results: list[Result]) -> str:
    lines = ["| Scene | Means differ by | Error | cutrace, s | Mitsuba, s | Lead |", "|---|---|---|---|---|---|"]
    for result in results:
        ours, theirs = result.seconds
        figures = f"{abs(result.mean_difference):.2%} | {result.error:.2g} | {ours:#.3g} | {theirs:#.3g}"
        lines.append(f"| {result.name} | {figures} | {result.lead:.1f} |")
    mean = geometric_mean(result.lead for result in results)
    return "\n".join([*lines, "", f"The lead is Mitsuba's time over cutrace's. Its geometric mean is {mean:.1f}."])
