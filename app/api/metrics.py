"""Prometheus metrics. Labels hold route templates, never ids, so their number is bounded."""

from collections.abc import Callable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

_SECONDS = (0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 600)
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        labels = ["method", "route"]
        count = Counter("gainwood_requests", "Requests answered.", [*labels, "status"], registry=registry)
        time = Histogram("gainwood_request_seconds", "Time to answer.", labels, buckets=_SECONDS, registry=registry)
        self._series = cache(lambda *labels: (count.labels(*labels), time.labels(*labels[:2])))
        self._gauges: dict[str, Gauge] = {}

    def observe(self, method: str, route: str, status: int, seconds: float) -> None:
        count, time = self._series(method if method in _METHODS else "other", route, status)
        count.inc()
        time.observe(seconds)

    def watch(self, name: str, description: str, read: Callable[[], float]) -> None:
        if name not in self._gauges:
            self._gauges[name] = Gauge(f"gainwood_{name}", description, registry=self._registry)
        self._gauges[name].set_function(read)

    def exposition(self) -> bytes:
        return generate_latest(self._registry)
