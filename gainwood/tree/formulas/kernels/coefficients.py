"""The coefficients of all leaves at once.

Near the present coefficients, a leaf's loss is quadratic in them: ½βᵀHβ − bᵀβ, with H its rows' curvature. Each
node's β is its parent's plus a normal deviation of precision Λ. So a node can be integrated out exactly, and what its
rows say passes to its parent as another quadratic. One pass up and one down then solve the whole tree.
"""

import numpy as np

from gainwood.arrays import Floats, Ints
from gainwood.tree.kernels.compiler import summing_kernel

_LEAST_CURVATURE = 1e-6  # of a row that the logistic is all but sure of


@summing_kernel
def sum_moments(
    design: Floats,
    target: Floats,
    weights: Floats,
    leaf_of_row: Ints,
    coefficients: Floats,
    is_logistic: bool,
    gradients: Floats,
    curvatures: Floats,
) -> tuple[Floats, Floats, float]:
    """Each leaf's curvature matrix and downhill gradient, and the loss of all rows. Fills in each row's own too."""
    nodes, width = coefficients.shape
    curvature_sums = np.zeros((nodes, width, width))
    gradient_sums = np.zeros((nodes, width))
    loss = 0.0
    for row in range(len(target)):
        leaf = np.uint64(leaf_of_row[row])
        total = 0.0
        for term in range(width):
            total += coefficients[leaf, term] * design[row, term]
        if is_logistic:
            smaller_odds = np.exp(-abs(total))
            probability = (1.0 if total > 0 else smaller_odds) / (1 + smaller_odds)
            gradient = weights[row] * (target[row] - probability)
            curvature = weights[row] * max(probability * (1 - probability), _LEAST_CURVATURE)
            loss += weights[row] * (max(total, 0.0) + np.log(1 + smaller_odds) - target[row] * total)
        else:
            gradient = weights[row] * (target[row] - total)
            curvature = weights[row]
            loss += gradient * (target[row] - total) / 2
        gradients[row] = gradient
        curvatures[row] = curvature
        for term in range(width):
            gradient_sums[leaf, term] += gradient * design[row, term]
            scaled = curvature * design[row, term]
            for other in range(term + 1):
                curvature_sums[leaf, term, other] += scaled * design[row, other]
    for term in range(width):
        for other in range(term):
            for node in range(nodes):
                curvature_sums[node, other, term] = curvature_sums[node, term, other]
    return curvature_sums, gradient_sums, loss


@summing_kernel
def solve_tree(
    parent: Ints, curvature: Floats, linear: Floats, root_precision: Floats, child_precision: Floats
) -> tuple[Floats, float]:
    """Each node's most probable coefficients, and minus the log of the evidence, up to a constant.

    `curvature` and `linear` hold each leaf's H and b. A parent comes before its children.
    """
    nodes, width = linear.shape
    matrices = curvature.copy()
    linear = linear.copy()
    cost = 0.0
    for node in range(nodes - 1, -1, -1):
        precision = child_precision if node else root_precision
        matrix = matrices[node]
        for term in range(width):
            matrix[term, term] += precision[term]
            cost -= np.log(precision[term]) / 2
        cost += _invert(matrix) / 2
        for term in range(width):
            solved = 0.0
            for other in range(width):
                solved += matrix[term, other] * linear[node, other]
            cost -= solved * linear[node, term] / 2
            if node:
                # With M = H + Λ, the parent's H gains Λ − ΛM⁻¹Λ, and its b gains ΛM⁻¹b.
                linear[parent[node], term] += precision[term] * solved
                matrices[parent[node], term, term] += precision[term]
                for other in range(width):
                    matrices[parent[node], term, other] -= precision[term] * matrix[term, other] * precision[other]

    coefficients = np.zeros((nodes, width))
    for node in range(nodes):
        for other in range(width):
            pull = child_precision[other] * coefficients[parent[node], other] if node else 0.0
            for term in range(width):
                coefficients[node, term] += matrices[node, term, other] * (linear[node, other] + pull)
    return coefficients, cost


@summing_kernel
def _invert(matrix: Floats) -> float:
    """Invert a positive definite matrix in place, by Gauss and Jordan. Returns the log of its determinant."""
    log_determinant = 0.0
    for step in range(len(matrix)):
        pivot = max(matrix[step, step], 1e-12)
        log_determinant += np.log(pivot)
        matrix[step, step] = 1.0
        for column in range(len(matrix)):
            matrix[step, column] /= pivot
        for line in range(len(matrix)):
            if line != step:
                factor = matrix[line, step]
                matrix[line, step] = 0.0
                for column in range(len(matrix)):
                    matrix[line, column] -= factor * matrix[step, column]
    return log_determinant
