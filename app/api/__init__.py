"""Thin routes, one module for each resource. Only this package knows HTTP."""

from fastapi import FastAPI

from app.api import aliases, jobs, measures, openapi, operations, page, predictions, problems, trees, views


def add_routes(app: FastAPI) -> None:
    # Routes are tried in order, and predictions are what callers wait for.
    modules = predictions, trees, views, measures, aliases, jobs, operations, page
    app.router.routes[:0] = [route for module in modules for route in module.router.routes]
    problems.handle_errors(app)
    openapi.complete(app)
