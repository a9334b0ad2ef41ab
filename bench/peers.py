"""One exact, zero-mean model in kriga, scikit-learn, GPyTorch and george, each at its best.

Each library gives `likelihood()`, the log marginal likelihood with its whole gradient computed
from scratch, and `predict(x)`, the mean and the sd of a new observation from a kept factorisation.
Gradients are with respect to the logarithms of sd, each length and the noise's sd, in that order.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import george
import numpy as np
import pylibkriging
import scipy.optimize
import torch
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as sk

import kriga
from harness import Array

# GPyTorch decorates its iterative solver, which is not used here, with what PyTorch has removed.
vars(torch.jit).setdefault("script", lambda function: function)
import gpytorch  # noqa: E402
from linear_operator.utils.errors import NanError, NotPSDError  # noqa: E402

torch.set_default_dtype(torch.float64)
# GPyTorch would otherwise turn to approximate iterative solvers past 800 rows.
gpytorch.settings.max_cholesky_size(10**9).__enter__()
gpytorch.settings.fast_computations(False, False, False).__enter__()
gpytorch.settings.fast_pred_var().__enter__()  # With Cholesky this is exact, and keeps the factor.
gpytorch.settings.debug(False).__enter__()


@dataclass
class Kernel:
    """The same kernel in each library's words."""

    kriga: str
    sklearn: Any
    gpytorch: Any
    george: Any


def _scaled(sd: float, kernel: Any) -> Any:
    return gpytorch.kernels.ScaleKernel(kernel).initialize(outputscale=sd**2)


def matern52(sd: float, lengths: Array) -> Kernel:
    base = gpytorch.kernels.MaternKernel(2.5, ard_num_dims=len(lengths))
    return Kernel(
        f"matern52(sd={sd}, length={lengths.tolist()})",
        sd**2 * sk.Matern(lengths, nu=2.5),
        _scaled(sd, base.initialize(lengthscale=torch.tensor(lengths))),
        sd**2 * george.kernels.Matern52Kernel(lengths**2, ndim=len(lengths)),
    )


def co2() -> Kernel:
    """The four terms of Rasmussen and Williams, section 5.4.3, in years and ppm."""

    def rbf(length: float) -> Any:
        return gpytorch.kernels.RBFKernel().initialize(lengthscale=length)

    season = gpytorch.kernels.PeriodicKernel().initialize(lengthscale=1.3**2, period_length=1.0)
    medium = gpytorch.kernels.RQKernel().initialize(lengthscale=1.2, alpha=0.78)
    g = george.kernels
    return Kernel(
        "rbf(sd=66, length=67)"
        " + rbf(sd=2.4, length=90) * periodic(sd=fixed(1), length=1.3, period=1)"
        " + rq(sd=0.66, length=1.2, alpha=0.78) + rbf(sd=0.18, length=0.134)",
        66**2 * sk.RBF(67)
        + 2.4**2 * sk.RBF(90) * sk.ExpSineSquared(1.3, 1)
        + 0.66**2 * sk.RationalQuadratic(1.2, 0.78)
        + 0.18**2 * sk.RBF(0.134),
        _scaled(66, rbf(67.0))
        + _scaled(2.4, rbf(90.0) * season)
        + _scaled(0.66, medium)
        + _scaled(0.18, rbf(0.134)),
        66**2 * g.ExpSquaredKernel(67**2)
        + 2.4**2 * g.ExpSquaredKernel(90**2) * g.ExpSine2Kernel(gamma=2 / 1.3**2, log_period=0)
        + 0.66**2 * g.RationalQuadraticKernel(log_alpha=np.log(0.78), metric=1.2**2)
        + 0.18**2 * g.ExpSquaredKernel(0.134**2),
    )


class Kriga:
    def __init__(
        self, kernel: Kernel, noise: float, x: Array, y: Array, device: str = "cpu"
    ) -> None:
        self.gp, self.x, self.y = kriga.GP(kernel.kriga, "zero", noise), x, y
        self.device = device

    def likelihood(self) -> tuple[float, Array]:
        value, slopes = self.gp.log_marginal_likelihood(
            self.x, self.y, gradient=True, solver="dense", device=self.device
        )
        order = sorted(slopes, key=lambda name: (name == "noise", not name.endswith("sd")))
        return value, np.array([slopes[name] for name in order])

    @cached_property
    def posterior(self) -> kriga.Posterior:
        return self.gp.condition(self.x, self.y, solver="dense", device=self.device)

    def predict(self, x: Array) -> tuple[Array, Array]:
        prediction = self.posterior.predict(x)
        return prediction.mean, prediction.sd_y


class ScikitLearn:
    def __init__(self, kernel: Kernel, noise: float, x: Array, y: Array) -> None:
        noisy = kernel.sklearn + sk.WhiteKernel(noise**2)
        self.model = GaussianProcessRegressor(noisy, alpha=0, optimizer=None).fit(x, y)
        self.theta = noisy.theta

    def likelihood(self) -> tuple[float, Array]:
        value, slopes = self.model.log_marginal_likelihood(self.theta, True, clone_kernel=False)
        slopes[[0, -1]] *= 2
        return value, slopes

    def predict(self, x: Array) -> tuple[Array, Array]:
        return self.model.predict(x, return_std=True)


class _ExactModel(gpytorch.models.ExactGP):
    def __init__(self, kernel: Any, noise: float, x: Array, y: Array) -> None:
        floor = gpytorch.constraints.GreaterThan(1e-5)  # The same as scikit-learn's.
        likelihood = gpytorch.likelihoods.GaussianLikelihood(noise_constraint=floor)
        super().__init__(torch.tensor(x), torch.tensor(y), likelihood.initialize(noise=noise**2))
        self.kernel = kernel

    def forward(self, x: torch.Tensor) -> Any:
        return gpytorch.distributions.MultivariateNormal(x.new_zeros(len(x)), self.kernel(x))


class GPyTorch:
    def __init__(
        self, kernel: Kernel, noise: float, x: Array, y: Array, device: str = "cpu"
    ) -> None:
        self.model, self.device = _ExactModel(kernel.gpytorch, noise, x, y).to(device), device
        self.mean_density = gpytorch.mlls.ExactMarginalLogLikelihood(
            self.model.likelihood, self.model
        )
        self.raw = [*self.model.kernel.parameters(), *self.model.likelihood.parameters()]

    def _raw_likelihood(self) -> tuple[float, Array]:
        x, y = self.model.train_inputs[0], self.model.train_targets
        value = len(y) * self.mean_density(self.model(x), y)
        slopes = torch.autograd.grad(value, self.raw)
        return value.item(), torch.nn.utils.parameters_to_vector(slopes).cpu().numpy()

    def _raw_values(self) -> Array:
        return torch.nn.utils.parameters_to_vector(self.raw).detach().cpu().numpy()

    def likelihood(self) -> tuple[float, Array]:
        value, slopes = self._raw_likelihood()
        # Each parameter is the softplus of a raw one, plus the noise's floor.
        raw = self._raw_values()
        parameters = np.logaddexp(0, raw)
        parameters[-1] += 1e-5
        slopes *= parameters * (1 + np.exp(-raw))
        slopes[[0, -1]] *= 2
        return value, slopes

    def fit(self) -> float:
        """Maximises the likelihood with SciPy's L-BFGS-B, as BoTorch and scikit-learn do."""

        def loss(raw: Array) -> tuple[float, Array]:
            torch.nn.utils.vector_to_parameters(torch.tensor(raw, device=self.device), self.raw)
            try:
                value, slopes = self._raw_likelihood()
            except (NanError, NotPSDError):  # The line search steps back.
                return 1e12, np.zeros_like(raw)
            return -value, -slopes

        return -scipy.optimize.minimize(loss, self._raw_values(), jac=True, method="L-BFGS-B").fun

    def predict(self, x: Array) -> tuple[Array, Array]:
        if self.model.training:
            self.model.eval()
        # In one piece it would work on the covariance of all the points.
        with torch.no_grad():
            pieces = torch.tensor(x, device=self.device).split(500)
            parts = [self.model.likelihood(self.model(piece)) for piece in pieces]
            moments = torch.cat([torch.stack([part.mean, part.stddev]) for part in parts], dim=1)
        return moments[0].cpu().numpy(), moments[1].cpu().numpy()


class George:
    def __init__(self, kernel: Kernel, noise: float, x: Array, y: Array) -> None:
        self.gp = george.GP(kernel.george, white_noise=np.log(noise**2), fit_white_noise=True)
        self.noise, self.x, self.y = noise, x, y
        self.gp.compute(x)

    def likelihood(self) -> tuple[float, Array]:
        self.gp.compute(self.x)
        slopes = self.gp.grad_log_likelihood(self.y)
        return self.gp.log_likelihood(self.y), 2 * np.roll(slopes, -1)

    def predict(self, x: Array) -> tuple[Array, Array]:
        mean, variance = self.gp.predict(self.y, x, return_var=True)
        return mean, np.sqrt(variance + self.noise**2)


def fit_libkriging(x: Array, y: Array) -> float:
    """The log likelihood of its nearest model, from its own start and at its own tolerance.

    Its Matérn 5/2 is a product over the inputs. It keeps its constant mean, without which it
    falls back on a slow solver.
    """
    pylibkriging.Optim.set_thread_start_delay_ms(0)
    model = pylibkriging.Kriging(np.array(y), np.array(x, order="F"), "matern5_2", noise="nugget")
    return model.logLikelihood()


LIBRARIES = {"kriga": Kriga, "scikit-learn": ScikitLearn, "GPyTorch": GPyTorch, "george": George}
