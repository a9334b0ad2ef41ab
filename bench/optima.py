"""Standard functions to minimise, each in a box whose centre is no help."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from harness import Array


@dataclass
class Task:
    name: str
    function: Callable[[Array], float]
    box: list[tuple[float, float]]
    least: float
    budget: int
    noise: float = 0
    # By position: the count of labels, which are 0, 1, … in no order; and the whole numbers.
    labels: dict[int, int] = field(default_factory=dict)
    whole: tuple[int, ...] = ()
    # Values that are known only after a run, and must be at most 0.
    limits: Callable[[Array], list[float]] = lambda x: []


def shifted(low: float, high: float, inputs: int) -> list[tuple[float, float]]:
    """Each side moved by up to three tenths of its width."""
    shifts = np.random.default_rng(inputs).uniform(-0.3, 0.3, inputs) * (high - low)
    return [(low + shift, high + shift) for shift in shifts]


def branin(x: Array) -> float:
    valley = x[1] - 5.1 / (4 * np.pi**2) * x[0] ** 2 + 5 / np.pi * x[0] - 6
    return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10


def goldstein_price(x: Array) -> float:
    a, b = x
    first = 19 - 14 * a + 3 * a**2 - 14 * b + 6 * a * b + 3 * b**2
    second = 18 - 32 * a + 12 * a**2 + 48 * b - 36 * a * b + 27 * b**2
    return (1 + (a + b + 1) ** 2 * first) * (30 + (2 * a - 3 * b) ** 2 * second)


def wells(x: Array, widths: list[list[float]], places: list[list[int]]) -> float:
    distances = (np.array(widths) * (x - 1e-4 * np.array(places)) ** 2).sum(axis=1)
    return -np.array([1, 1.2, 3, 3.2]) @ np.exp(-distances)


def hartmann3(x: Array) -> float:
    places = [[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]
    return wells(x, [[3, 10, 30], [0.1, 10, 35]] * 2, places)


def hartmann6(x: Array) -> float:
    widths = [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
    places = [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
    return wells(x, widths, places)


def rosenbrock(x: Array) -> float:
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def styblinski_tang(x: Array) -> float:
    return (x**4 - 16 * x**2 + 5 * x).sum() / 2


def ackley(x: Array) -> float:
    bowl, ripples = np.sqrt(np.mean(x**2)), np.mean(np.cos(2 * np.pi * x))
    return 20 + np.e - 20 * np.exp(-0.2 * bowl) - np.exp(ripples)


def levy(x: Array) -> float:
    w = 1 + (x - 1) / 4
    inner = ((w[:-1] - 1) ** 2 * (1 + 10 * np.sin(np.pi * w[:-1] + 1) ** 2)).sum()
    last = (w[-1] - 1) ** 2 * (1 + np.sin(2 * np.pi * w[-1]) ** 2)
    return np.sin(np.pi * w[0]) ** 2 + inner + last


def camel(x: Array) -> float:
    a, b = x
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2


def beale(x: Array) -> float:
    return ((np.array([1.5, 2.25, 2.625]) - x[0] + x[0] * x[1] ** np.arange(1, 4)) ** 2).sum()


def two_labels(x: Array) -> float:
    """Ru et al.'s Func-2C: each label picks one of three functions of the two numbers."""
    parts = [rosenbrock(x[2:]) / 300, camel(x[2:]) / 10, beale(x[2:]) / 50]
    return parts[int(x[0])] + parts[min(int(x[1]), 2)]


def gramacy_limits(x: Array) -> list[float]:
    wave = np.sin(2 * np.pi * (x[0] ** 2 - 2 * x[1])) / 2
    return [1.5 - x[0] - 2 * x[1] - wave, x @ x - 1.5]


TASKS = [
    Task("Branin", branin, [(-5, 10), (0, 15)], 0.397887357729738, 30),
    Task("Goldstein-Price", goldstein_price, [(-2, 2)] * 2, 3, 40),
    Task("Gramacy, constrained", np.sum, [(0, 1)] * 2, 0.599788052, 30, limits=gramacy_limits),
    Task("Hartmann 3, noisy", hartmann3, [(0, 1)] * 3, -3.86277979, 40, noise=0.1),
    Task(
        "Func-2C, mixed",
        two_labels,
        [(0, 2), (0, 4), (-2, 2), (-2, 2)],
        -0.2063256907,
        30,
        labels={0: 3, 1: 5},
    ),
    Task("Rosenbrock 4", rosenbrock, [(-5, 10)] * 4, 0, 50),
    Task("Styblinski-Tang 5", styblinski_tang, [(-5, 5)] * 5, -39.1661657038 * 5, 50),
    Task("Hartmann 6", hartmann6, [(0, 1)] * 6, -3.32236801, 60),
    Task("Ackley 10", ackley, shifted(-32.768, 32.768, 10), 0, 50),
    Task("Levy 30", levy, shifted(-10, 10, 30), 0, 40),
]
