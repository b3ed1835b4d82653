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


def cosines(rows):
    units = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    return units @ units.T


def scaled(sample, best):
    """The similarity on the common scale, as docs/methods.md gives it."""
    if sample.parts is not None:
        weights, parts = zip(*sample.parts, strict=True)
        return np.average([scaled(part, best) for part in parts], axis=0, weights=weights)
    if (X := sample.vectors) is not None:
        X = X / np.maximum(np.linalg.norm(X, axis=1, keepdims=True), 1e-300)
        centred = (X - X[best].sum(axis=0) / (len(best) + 2)) * X.any(axis=1, keepdims=True)
        S = np.where(X @ X.T >= 0.95, 1, np.clip((cosines(centred) - 0.2) / 0.6, 0, 1))
    elif not sample.similarity.is_network:
        roots = np.sqrt(np.maximum(np.diag(sample.S), 1e-300))
        S = np.minimum(sample.S / roots / roots[:, None], 1)
    else:
        B = sample.neighbours
        if B is None:
            B = sample.W + np.diag(np.where(sample.W.any(axis=1), sample.W.max(axis=1), 1))
        S = cosines(B / np.maximum((B > 0).sum(axis=0), 1) ** 0.25)
    np.fill_diagonal(S, 1)
    return S


def facility(S, r, leading, d, T):
    gains = np.zeros(len(r))
    most = S[T].max(axis=0, initial=0)
    for i in range(len(r)):
        counted = sorted({*leading, i})
        t = S[i, counted] @ r[counted]
        left = np.maximum(S[i] - most, 0)[counted] @ r[counted]
        share = max(left / (t or 1), 0.001 / (1 + S[i, T].sum()))
        gains[i] = r[i] * t ** min(2 * d, 1) * share ** (4 * d)
    return gains


def prepared(S, r, is_linked, d, T):
    """The default's gains. Their logarithms are the paper's gains on another r and S."""
    t = np.minimum(S @ r, 30)
    u = np.maximum(t, 1) ** (-1 / 3)
    charges = d * (5.5 * S + 0.2 * is_linked / np.outer(u, u))
    np.fill_diagonal(charges, 0)
    first = np.log(r) + min(d, 0.5) * np.log(t)
    logarithms = gender(u, charges + np.diag((first / u - 2 * charges @ u) / u), 2, T)
    return np.where(np.isin(range(len(r)), T), 0, np.exp(logarithms))


def on_subject(scores, floor, d, T, copies=None, words=None):
    """Which candidates the rules of relevance allow next."""
    if not T:
        return scores == scores.max()
    is_open = np.isin(range(len(scores)), T, invert=True)
    is_copy = is_open & (False if copies is None else copies[T].any(axis=0))
    plain = np.sort(scores[~is_copy])[::-1]
    share = floor * (1 - d) / (floor * (1 - d) + (1 - floor) * d)
    lowest = share * plain[len(T)] if len(T) < len(plain) else 0
    allowed = is_open & (scores >= min(lowest, scores[is_open].max()))
    if words is not None and (rivals := np.flatnonzero(allowed & ~is_copy)).size:
        found = set().union(*(words[each] for each in rivals))
        is_possible = any(words[each] == found for each in rivals)
        needed = found if is_possible else words[rivals[scores[rivals].argmax()]]
        allowed &= np.array([each >= needed for each in words])
    return allowed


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
