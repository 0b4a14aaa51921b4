"""Reference implementations that share no code with the module, and helpers for training runs.

train, fit and learn correspond to the module's functions, and favor clarity over speed. train uses
exact arithmetic. fit and learn use 28-digit decimals, and omit the guards against rounding error.
"""

import itertools
import math
from decimal import Decimal
from fractions import Fraction

MINSTD_MODULUS, MINSTD_MULTIPLIER = 2**31 - 1, 48271
SUBSAMPLE_SIZE = 200


def compute_inner_product(u, v):
    return sum(uk * vk for uk, vk in zip(u, v, strict=True))


def quadratic(u, v):
    """Return (u.v + 1)^2. Stored pickles refer to this kernel by name."""
    return (compute_inner_product(u, v) + 1) ** 2


def record_steps(train, points, labels, **options):
    """Return the model that train returns, and the arguments of each call of on_step."""
    steps = []
    return train(points, labels, on_step=lambda *step: steps.append(step), **options), steps


# ---- The textbook's algorithms


def generate_search_orders(choose, seed, sample_count, selected_indices):
    """Yield the order in which the chooser evaluates the points, once per update.

    The caller appends to selected_indices between updates.
    """
    seed %= MINSTD_MODULUS - 1
    for _ in range(4):
        seed = (seed ^ seed // 2**16) * MINSTD_MULTIPLIER % (MINSTD_MODULUS - 1) + 1
    draws = (
        seed * pow(MINSTD_MULTIPLIER, k, MINSTD_MODULUS) % MINSTD_MODULUS
        for k in itertools.count(1)
    )
    order = list(range(sample_count))

    def shuffle_lazily():
        for k in range(sample_count):
            j = k + next(draws) % (sample_count - k)
            order[j], order[k] = order[k], order[j]
            yield order[k]

    while True:
        if choose == "seeded":
            yield shuffle_lazily()
        else:
            offset = selected_indices[-1] + 1 if selected_indices and choose == "cyclic" else 0
            yield [(offset + k) % sample_count for k in range(sample_count)]


def train(
    points,
    labels,
    *,
    choose="cyclic",
    seed=0,
    script=(),
    kernel=compute_inner_product,
    eta=1,
    start=None,
    max_updates=100_000,
    best_effort=False,
):
    """Return the selected indices, alpha, w, b and converged. Each margin is summed from alpha.

    choose is the name of a chooser. start is None or (weights, bias, classes).
    """
    x = [[Fraction(value) for value in point] for point in points]
    w0, b0, classes = start or ([0] * len(x[0]), 0, labels)
    y = [1 if label == max(classes) else -1 for label in labels]
    indices = range(len(x))
    gram = [[kernel(u, v) for v in x] for u in x]
    initial_decisions = [compute_inner_product(w0, xi) + b0 for xi in x]
    alpha, selected_indices = [0] * len(x), []
    states = []  # alpha after each update, repeated for each point that it classifies correctly.
    for order in generate_search_orders(choose, seed, len(x), selected_indices):
        support = [j for j in indices if alpha[j]]
        margins = [
            y[i] * (initial_decisions[i] + sum(alpha[j] * y[j] * (gram[j][i] + 1) for j in support))
            for i in indices
        ]
        mistakes = [i for i in indices if margins[i] <= 0]
        if not mistakes or len(selected_indices) == max_updates:
            break
        if choose == "scripted":
            correct_count, index = 0, script[len(selected_indices)]
        elif choose == "worst":
            correct_count, index = len(x) - len(mistakes), margins.index(min(margins))
        else:
            correct_count, index = next((k, i) for k, i in enumerate(order) if i in mistakes)
        states += states[-1:] * correct_count
        selected_indices.append(index)
        alpha[index] += Fraction(eta)
        states.append(list(alpha))
    if mistakes and best_effort and states:
        alpha = [Fraction(sum(values), len(states)) for values in zip(*states, strict=True)]
    w = [w0[k] + sum(alpha[j] * y[j] * x[j][k] for j in indices) for k in range(len(w0))]
    return selected_indices, alpha, w, b0 + compute_inner_product(alpha, y), not mistakes


# ---- fit and learn


def compute_upper_median(values):
    return sorted(values)[len(values) // 2]


def compute_lower_median(values):
    return sorted(values)[math.ceil(len(values) / 2) - 1]


def compute_l1_norm(v):
    return sum(map(abs, v))


def standardize_point(point, scales):
    return [Decimal(1)] + [
        spread and (Decimal(value) - center) / spread
        for value, (center, spread) in zip(point, scales, strict=True)
    ]


def unstandardize_weights(v, scales):
    """Return w and b as floats."""
    centers, spreads = zip(*scales, strict=True)
    w = [spread and vk / spread for vk, spread in zip(v[1:], spreads, strict=True)]
    return list(map(float, w)), float(v[0] - compute_inner_product(w, centers))


def estimate_scale(feature):
    center = compute_upper_median(feature[:SUBSAMPLE_SIZE])
    for values in feature[:SUBSAMPLE_SIZE], feature:
        if deviations := sorted(abs(value - center) for value in values if value != center):
            return center, deviations[3 * len(deviations) // 4]
    return center, 0


def estimate_sentinel_robust_scale(feature, default_scale):
    values = set(feature[:SUBSAMPLE_SIZE])
    center = compute_lower_median(values)
    deviations = sorted(abs(value - center) for value in values - {center})
    if not deviations:
        return default_scale
    spread = min(deviations[3 * len(deviations) // 4], 8 * deviations[len(deviations) // 4])
    return (center, spread) if 8 <= default_scale[1] / spread <= 10**12 else default_scale


def select_stored_scale(default_scale, refit_scale, weight, d):
    (center, spread), (_, default_spread) = refit_scale, default_scale
    if refit_scale == default_scale or abs(weight) * float(default_spread) <= 10 * d:
        return default_scale
    exponent = next(n for n in itertools.count() if 2 * 4**n * spread >= default_spread)
    return center, spread * 2**exponent


def is_refit_better(mistake_count, refit_mistake_count, tolerance):
    return mistake_count > 2 * refit_mistake_count + tolerance


def fit(points, labels):
    """Return w, b, the scales and the number of updates."""
    n, d = len(points), len(points[0]) + 1
    fibonacci = [1, 2]
    while fibonacci[-1] < n:
        fibonacci.append(sum(fibonacci[-2:]))
    stride, modulus = fibonacci[-2:]
    order = sorted(range(n), key=lambda i: i * pow(stride, -1, modulus) % modulus)
    x = [[Decimal(value) for value in points[i]] for i in order]
    positive_class = max(labels)
    y = [1 if labels[i] == positive_class else -1 for i in order]
    features = list(zip(*x, strict=True))
    scales = list(map(estimate_scale, features))
    initial_std, error_tolerance = (1 + Decimal(n) / 5) / d, Fraction(min(n, d), 20)
    w, b, updates, mistake_count = fit_with_scales(x, y, scales, initial_std)

    refit_scales = list(map(estimate_sentinel_robust_scale, features, scales, strict=True))
    changed_count = sum(new != old for new, old in zip(refit_scales, scales, strict=True))
    if mistake_count > error_tolerance and (changed_count or initial_std < 0.25):
        refit_std = max(initial_std, Decimal("0.25"))
        *refit, refit_mistake_count = fit_with_scales(x, y, refit_scales, refit_std)
        tolerance = error_tolerance + Fraction(changed_count, 2)
        if is_refit_better(mistake_count, refit_mistake_count, tolerance):
            w, b, updates = refit
            scales = list(map(select_stored_scale, scales, refit_scales, w, itertools.repeat(d)))
    return w, b, [tuple(map(float, scale)) for scale in scales], updates


def fit_with_scales(x, y, scales, initial_std):
    """Return w, b, and the numbers of updates and mistakes. x and y are in the order of an epoch.

    Unlike the module, this trains on a standardized copy of x. The covariance is a sparse matrix,
    with one dict per row.
    """
    n, d = len(x), len(x[0]) + 1
    samples = [(standardize_point(xi, scales), yi) for xi, yi in zip(x, y, strict=True)]
    block_count = math.ceil(d / 64)
    boundaries = [m * d // block_count for m in range(block_count + 1)]
    blocks = [range(start, end) for start, end in itertools.pairwise(boundaries)]
    covariance = [{k: initial_std**2 * (j == k) for k in block} for block in blocks for j in block]
    v, pending_downdate, updates = [Decimal(0)] * d, 0, 0
    for epoch in itertools.count(1):
        previous_updates = updates
        for z, yi in samples:
            hinge_loss = 1 - yi * compute_inner_product(v, z)
            if hinge_loss <= 0:
                continue
            updates += 1
            direction = [math.sumprod(row.values(), [z[k] for k in row]) for row in covariance]
            margin_variance = compute_inner_product(z, direction)
            damping = 1 / (1 + hinge_loss**2 + margin_variance)
            v = [v[k] + damping * hinge_loss * yi * direction[k] for k in range(d)]
            pending_downdate += damping * margin_variance / 2
            if pending_downdate > 0.25:
                factor, pending_downdate = pending_downdate / margin_variance, 0
                for j, row in enumerate(covariance):
                    for k in row:
                        row[k] -= factor * direction[j] * direction[k]
        if updates == previous_updates or n * epoch + 30 * updates >= 15 * n + 6000:
            break
        if math.log2(epoch).is_integer():
            for k in range(d):
                covariance[k][k] += (2 * v[k]) ** 2

    norm = compute_l1_norm(v)
    w, b = unstandardize_weights([vk * 10 * d / norm for vk in v], scales)
    return w, b, updates, sum(yi * compute_inner_product(v, z) <= 0 for z, yi in samples)


def learn(weights, bias, classes, scales, points, labels, eta=1):
    """Return the indices that cause an update, then w and b. Every spread must be positive."""
    scales = [tuple(map(Decimal, scale)) for scale in scales]
    centers, spreads = zip(*scales, strict=True)
    w, target_norm = list(map(Decimal, weights)), Decimal(10 * (len(weights) + 1))
    v = [compute_inner_product(w, centers) + Decimal(bias)]
    v += [wk * spread for wk, spread in zip(w, spreads, strict=True)]
    updated_indices = []
    for i, (point, label) in enumerate(zip(points, labels, strict=True)):
        z, y = standardize_point(point, scales), 1 if label == max(classes) else -1
        margin = y * compute_inner_product(v, z)
        if margin > 0:
            continue
        updated_indices.append(i)
        old_norm = compute_l1_norm(v)
        norm_ratio = max(Decimal(1), old_norm / target_norm)
        hinge_loss = 1 - margin / norm_ratio
        divisor = (1 + hinge_loss**2) / Decimal(eta) + compute_inner_product(z, z)
        v = [vk + norm_ratio * y * hinge_loss / divisor * zk for vk, zk in zip(v, z, strict=True)]
        if new_norm := compute_l1_norm(v):
            v = [vk * max(old_norm, min(new_norm, target_norm)) / new_norm for vk in v]
    return updated_indices, *unstandardize_weights(v, scales)
