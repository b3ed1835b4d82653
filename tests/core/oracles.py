"""Slow and obvious versions, on dense matrices. A method's oracle gives the gains after picks T."""

import numpy as np


def transitions(A, dead_end):
    degrees = A.sum(axis=1, keepdims=True)
    return np.where(degrees > 0, A / np.where(degrees > 0, degrees, 1), dead_end)


def teleporting(A, p):
    return 0.85 * transitions(A, p) + 0.15 * p


def pagerank(A, p):
    return np.linalg.solve(np.eye(len(p)) - 0.85 * transitions(A, p).T, 0.15 * p)


def divrank(A, p, x=None, steps=50, alpha=0.25, lam=0.9):
    identity = np.eye(len(p))
    p0 = alpha * transitions(A, identity) + (1 - alpha) * identity
    x = np.full(len(p), 1 / len(p)) if x is None else x
    for _ in range(steps):
        x = (1 - lam) * p + lam * x @ transitions(p0 * x, 0)
    return x


def goodness(r, S, w, T):
    T = list(T)
    return w * (S @ r * r)[T].sum() - r[T] @ S[np.ix_(T, T)] @ r[T]


def gender(r, S, w, T):
    return np.array([goodness(r, S, w, [*T, i]) - goodness(r, S, w, T) for i in range(len(r))])


def grasshopper(A, p, T):
    if not T:
        return pagerank(A, p)
    U = np.setdiff1d(np.arange(len(p)), T)
    visits = np.zeros(len(p))
    visits[U] = np.linalg.inv(np.eye(len(U)) - teleporting(A, p)[np.ix_(U, U)]).sum(axis=0)
    return visits


def manifold(W, p, T):
    roots = np.sqrt(np.where(W.any(axis=1), W.sum(axis=1), 1))
    U = np.setdiff1d(np.arange(len(p)), T)
    A = (W / np.outer(roots, roots))[np.ix_(U, U)]
    values = np.zeros(len(p))
    values[U] = np.linalg.solve(np.eye(len(U)) - 0.85 * A, p[U])
    return values


def dragon(A, p, T):
    B, r = teleporting(A, p).T, pagerank(A, p)
    return (2 - np.diag(B)) * r - B[:, T] @ r[T] - B[T].sum(axis=0) * r


def gcd(A, p, T):
    M = np.column_stack([pagerank(A, unit) for unit in np.eye(len(p))])

    def divergence(picks):
        return p @ np.log(p / (M[:, picks].sum(axis=1) + 0.01 * p))

    return np.array([divergence(T) - divergence([*T, i]) for i in range(len(p))])


def coverage(is_linked, p, T):
    balls = is_linked | np.eye(len(p), dtype=bool)
    return balls @ (p * ~balls[T].any(axis=0))


def mmr(sample, scores, d, T):
    S = sample.S
    scaled = S / np.where(S.any(axis=0), np.abs(S).max(axis=0), 1)
    return (1 - d) * scores / np.abs(scores).max() - d * scaled[:, T].max(axis=1, initial=0)


def dpp(sample, scores, d, T):
    S, counts = sample.S, sample.similarity.unweighted().degrees
    diagonal = np.diag(S) if np.diag(S).any() else S.sum(axis=1)
    roots = np.sqrt(np.where(diagonal > 0, diagonal, 1))
    K = S / np.outer(roots, roots)
    np.fill_diagonal(K, 1)
    log_squares = 2 * (1 - d) * (scores - scores.mean()) / scores.std()
    if not np.diag(S).any():
        log_squares /= max(counts[np.argsort(-scores)[:10]].mean(), 1) ** 2
    volumes = np.array([np.linalg.det(K[np.ix_([*T, i], [*T, i])]) for i in range(len(K))])
    return log_squares + np.log(np.maximum(volumes / np.linalg.det(K[np.ix_(T, T)]), 1e-5))


def prepared(sample, scores, diversity):
    """The default's r and S, written out as docs/methods.md gives them."""
    W, V = sample.W, sample.W if sample.discounted is None else sample.discounted
    p, strength = scores / scores.sum(), 2 * diversity
    start = p * V.sum(axis=1) if V.any() else np.ones(len(p))
    x = divrank(V, p, start / start.sum(), steps=5, alpha=0.5, lam=2 / 3)
    r = p * (x / p) ** (0.4 * min(strength, 1))
    r /= r.max()

    def spread(K, power):
        u = np.sqrt(r**power / np.where(K.any(axis=1), K @ r**power, np.inf))
        return K * np.outer(u, u)

    charges = 0.15 * sample.is_linked + 0.4 * spread(W, 3) + 0.75 * spread(V @ transitions(V, 0), 2)
    S = strength * charges / (2 * np.sqrt(np.outer(r, r)))
    np.fill_diagonal(S, 0)
    return r, S + np.diag((1 - 2 * S @ r) / r)


def assert_greedy(ranking, gains_after, seen=(), allowed=lambda T: True):
    """Each pick has the gain that the oracle gives it, and no other candidate has more."""
    T = list(seen)
    for pick in ranking:
        gains = gains_after(T)
        slack = 1e-5 * np.abs(gains).max() + 1e-12
        is_open = np.isin(np.arange(len(gains)), T, invert=True) & allowed(T)
        assert is_open[pick.index]
        assert abs(pick.gain - gains[pick.index]) <= slack
        assert gains[pick.index] >= gains[is_open].max() - slack
        T = [*T, pick.index]
