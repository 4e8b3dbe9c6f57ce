"""compare.py CHECKOUT FIXED PROGRAM: exits 0 if the fixed program agrees with the reference on fresh, valid inputs."""

import os
import random
import runpy
import signal
import sys
import types

checkout, fixed, name = sys.argv[1:]
Node = runpy.run_path(os.path.join(checkout, "python_testcases", "node.py"))["Node"]
ROUNDS = 500
R = random.Random()
between = R.randint


def numbers(least=0, most=9, shortest=0, longest=8):
    return [between(least, most) for _ in range(between(shortest, longest))]


def text(letters="abc", longest=6):
    return "".join(R.choice(letters) for _ in range(between(0, longest)))


def edges(size, is_acyclic=False):
    return [(a, b) for a in range(size) for b in range(size) if (a < b if is_acyclic else a != b) and R.random() < 0.35]


def graph(is_acyclic=False):
    nodes = [Node(n, None, [], [], [], []) for n in range(between(2, 7))]
    for a, b in edges(len(nodes), is_acyclic):
        nodes[a].successors.append(nodes[b])
        nodes[a].outgoing_nodes.append(nodes[b])
        nodes[b].incoming_nodes.append(nodes[a])
    return R.sample(nodes, len(nodes))


def chain(may_loop):
    nodes = [Node(n) for n in range(between(1, 8))]
    for a, b in zip(nodes, nodes[1:] + [R.choice(nodes) if may_loop and R.random() < 0.5 else None]):
        a.successor = b
    return [nodes[0]]


def weighted_nodes():
    nodes = graph()
    return {(a, b): between(1, 9) for a in nodes for b in a.successors}, nodes[0], nodes[1]


def weights(size=5):
    return {edge: between(1, 20) for edge in edges(size) + [(0, 1)]}


def nearly_sorted():
    k = between(0, 4)
    return [n for _, n in sorted((n + R.random() * k, n) for n in range(between(k, 10)))], k


def palindrome():
    half = [R.choice([1, 5, 9, 9])] + [R.choice([0, 3, 9, 9]) for _ in range(between(0, 2))]
    return [half + half[::-1][between(0, 1) :]]


def postfix(depth=3):
    if depth == 0 or R.random() < 0.3:
        return [float(between(1, 9))]
    return postfix(depth - 1) + postfix(depth - 1) + [R.choice("+-*/")]


def infix():
    return [[token for _ in range(between(1, 5)) for token in (R.choice("+-*/"), between(1, 9))][1:]]


def nested(depth=3):
    return [nested(depth - 1) if depth and R.random() < 0.4 else between(0, 9) for _ in range(between(0, 3))]


def with_index():
    items = numbers(shortest=1)
    return items, R.randrange(len(items))


INPUTS = {
    "bitcount": lambda: [between(0, 10**6)],
    "breadth_first_search depth_first_search": lambda: graph()[:2],
    "bucketsort": lambda: (numbers(), between(10, 12)),
    "detect_cycle": lambda: chain(True),
    "find_first_in_sorted": lambda: (sorted(numbers()), between(-1, 10)),
    "find_in_sorted": lambda: (sorted(set(numbers())), between(-1, 10)),
    "flatten": lambda: [nested()],
    "gcd": lambda: (between(0, 200), between(0, 200)),
    "get_factors": lambda: [between(1, 2000)],
    "hanoi": lambda: [between(0, 4)] + R.sample([1, 2, 3], 2),
    "is_valid_parenthesization": lambda: [text("()", 8)],
    "kheapsort": nearly_sorted,
    "knapsack": lambda: (between(0, 15), [(between(1, 8), between(1, 9)) for _ in range(between(0, 5))]),
    "kth": with_index,
    "lcs_length levenshtein longest_common_subsequence": lambda: (text(), text()),
    "lis": lambda: [R.sample(range(20), between(0, 9))],
    "max_sublist_sum mergesort quicksort": lambda: [numbers(-9)],
    "minimum_spanning_tree": lambda: [dict(zip([(a, b) for b in range(6) for a in range(b)], R.sample(range(99), 15)))],
    "next_palindrome": palindrome,
    "next_permutation": lambda: [R.sample(range(9), between(2, 6))],
    "pascal": lambda: [between(1, 12)],
    "possible_change": lambda: (R.sample(range(1, 9), between(0, 4)), between(0, 20)),
    "powerset": lambda: [R.sample(range(9), between(0, 5))],
    "reverse_linked_list": lambda: chain(False),
    "rpn_eval": lambda: [postfix()],
    "shortest_path_length": weighted_nodes,
    "shortest_path_lengths": lambda: (5, weights()),
    "shortest_paths": lambda: (0, weights()),
    "shunting_yard": infix,
    "sieve": lambda: [between(0, 150)],
    "sqrt": lambda: (between(1, 500), R.choice([0.5, 0.01, 0.001])),
    "subsequences": lambda: (between(0, 3), between(3, 8), between(0, 4)),
    "to_base": lambda: (between(1, 10**5), between(2, 36)),
    "topological_ordering": lambda: [graph(True)],
    "wrap": lambda: (text("abc  ", 40), between(3, 12)),
}


def plain(value):
    if isinstance(value, Node):
        return value.value, plain(value.successor)
    if isinstance(value, (list, tuple, types.GeneratorType)):
        return [plain(part) for part in value]
    return dict(value) if isinstance(value, dict) else value


def outcome(function, seed):
    """The input is made anew for each side, since programs change their arguments."""
    R.seed(seed)
    signal.alarm(5)
    try:
        return plain(function(*make_input()))
    except Exception as error:
        return type(error)


def hang(*_):
    raise TimeoutError()


signal.signal(signal.SIGALRM, hang)
make_input = next(make for names, make in INPUTS.items() if name in names.split())
reference = runpy.run_path(os.path.join(checkout, "correct_python_programs", name + ".py"))[name]
candidate = runpy.run_path(os.path.join(fixed, "python_programs", name + ".py"))[name]
compared = 0
for seed in range(ROUNDS):
    expected = outcome(reference, seed)
    if not isinstance(expected, type):
        compared += 1
        if outcome(candidate, seed) != expected:
            R.seed(seed)
            sys.exit("differs on %.100r" % (make_input(),))
if compared < ROUNDS / 2:
    sys.exit("the reference refuses most of the inputs")
