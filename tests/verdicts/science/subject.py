"""Routines of numpy, scipy and `statistics`, and versions of them with a fault of 1e-6 to 1e-8."""

import statistics

import numpy as np
from scipy import fft, integrate, interpolate, linalg, ndimage, signal, special, stats
from scipy.spatial import distance
from scipy.spatial.transform import Rotation


def rfft_trip(x): return np.fft.irfft(np.fft.rfft(x))
def fft2_trip(a): return np.fft.ifft2(np.fft.fft2(a)).real
def energy(x): return float(np.sum(np.abs(np.fft.fft(x)) ** 2) / len(x))
def dct(x): return fft.dct(x, norm="ortho")
def idct(y): return fft.idct(y, norm="ortho")
def det(a): return float(np.linalg.det(a))
def inv(a): return np.linalg.inv(a)
def pinv(a): return np.linalg.pinv(a)
def solve(a, b): return linalg.solve(a, b)
def q_of(a): return np.linalg.qr(a)[0]
def qr_trip(a): return np.matmul(*np.linalg.qr(a))
def lu_trip(a): return np.linalg.multi_dot(linalg.lu(a))
def singular(a): return np.linalg.svd(a, compute_uv=False)
def eigen(a): return np.linalg.eigvalsh(a + a.T)
def cholesky(a): return np.linalg.cholesky(a @ a.T + np.eye(3))
def expm(a): return linalg.expm(a)
def norm(x): return float(np.linalg.norm(x))
def cross(u, v): return np.cross(u, v)
def convolve(x, v): return np.convolve(x, v)
def fftconvolve(x, v): return signal.fftconvolve(x, v)
def cumsum(x): return np.cumsum(x)
def polyval(v, t): return float(np.polyval(v, t))
def slope(x): return float(np.polyfit(np.arange(8), x, 1)[0])
def gradient(x): return np.gradient(x)
def simpson(x): return float(integrate.simpson(x))
def spline(x, t): return float(interpolate.CubicSpline(np.arange(8), x)(t))
def detrend(x): return signal.detrend(x)
def blur(x): return ndimage.gaussian_filter1d(x, 1.0)
def softmax(x): return special.softmax(x)
def logsumexp(x): return float(special.logsumexp(x))
def rotate(u, v): return Rotation.from_rotvec(u).apply(v)
def cosine(u, v): return float(distance.cosine(u, v))
def gammaln(t): return float(special.gammaln(t))
def digamma(t): return float(special.digamma(t))
def erfinv(p): return float(special.erfinv(p))
def betainc(m, n, p): return float(special.betainc(m, n, p))
def bessel(n, t): return float(special.jv(n, t))
def ndtr(t): return float(special.ndtr(t))
def ndtri(p): return float(special.ndtri(p))
def expit(t): return float(special.expit(t))
def binomial(n, k): return float(stats.binom.pmf(k, n, 0.5))
def lambertw(t): return float(special.lambertw(t).real)
def fmean(xs): return statistics.fmean(xs)
def variance(xs): return statistics.variance(xs)
def np_var(xs): return float(np.var([x / 10 for x in xs]))
def np_std(xs): return float(np.std(xs))
def geometric(xs): return statistics.geometric_mean(xs)
def harmonic(xs): return statistics.harmonic_mean(xs)
def quantiles(xs): return statistics.quantiles(xs)
def covariance(xs, ys): return statistics.covariance(xs, ys)
def percentile(xs, q): return float(np.percentile(xs, q))
def normal_cdf(mu, t): return statistics.NormalDist(mu, 2).cdf(mu + t)
def single_sum(x): return np.sum(x)


def bad_rfft_trip(x):
    r = rfft_trip(x)
    return r + 1e-7 * (np.arange(8) == 5)


def bad_energy(x):
    r = energy(x)
    return r * (1 + 1e-8)


def bad_dct(x):
    r = dct(x)
    return r * (1 + 1e-7 * (np.arange(8) == 0))


def bad_det(a):
    r = det(a)
    return r + 1e-6 * a[0, 0]


def bad_inv(a):
    r = inv(a)
    return r + 1e-8


def bad_solve(a, b):
    r = solve(a, b)
    return r * (1 + 1e-7 * (b[0] > 5))


def bad_q_of(a):
    r = q_of(a)
    return r * (1 + 1e-8)


def bad_singular(a):
    r = singular(a)
    return r + 1e-7 * abs(a[0, 1])


def bad_expm(a):
    r = expm(a)
    return r + 1e-8 * a @ a


def bad_fftconvolve(x, v):
    r = fftconvolve(x, v)
    return r + 1e-8 * np.roll(r, 1)


def bad_spline(x, t):
    r = spline(x, t)
    return r + 1e-7 * t


def bad_softmax(x):
    r = softmax(x)
    return r * (1 + 1e-8 * x)


def bad_gammaln(t):
    r = gammaln(t)
    return r + 1e-7 * (t > 20)


def bad_erfinv(p):
    r = erfinv(p)
    return r * (1 + 1e-6 * (abs(p) > 0.9))


def bad_bessel(n, t):
    r = bessel(n, t)
    return r * (1 + 1e-7 * (n == 7))


def bad_ndtr(t):
    r = ndtr(t)
    return r * (1 + 1e-6 * (t < -10))


def bad_binomial(n, k):
    r = binomial(n, k)
    return r * (1 + 1e-6 * (k < n / 10 and n > 200))


def bad_variance(xs):
    r = variance(xs)
    return r + 1e-8 * xs[0] ** 2


def bad_np_var(xs):
    r = np_var(xs)
    return r * (1 + 1e-7 * (xs[0] % 2))


def bad_fmean(xs):
    r = fmean(xs)
    return (r + 2**30) - 2**30
