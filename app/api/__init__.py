"""Thin routes, one module for each resource. Only this package knows HTTP."""

from fastapi import FastAPI
from fastapi.routing import APIRoute

from app.api import aliases, jobs, measures, openapi, operations, page, predictions, problems, trees, views
from app.api.shortcut import Shortcut


def add_routes(app: FastAPI) -> None:
    modules = predictions, trees, views, measures, aliases, jobs, operations, page
    app.router.routes[:0] = [route for module in modules for route in module.router.routes]
    (predict,) = (route for route in app.routes if isinstance(route, APIRoute) and route.name == "predict")
    app.add_middleware(Shortcut, route=predict)
    problems.handle_errors(app)
    openapi.complete(app)
