"""One line for each failure, and a signature that only the same error shares."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.reports.story.passages import told_message
from recorder.shell.failures import read_failure, signature
from recorder.text.terminal import plain

# {x} is the library or symbol; {dir} and {n} differ between sightings.
ERRORS = {
    "python": 'Traceback (most recent call last):\n  File "{dir}/app.py", line {n}, in <module>\n    import {x}\nModuleNotFoundError: No module named \'{x}\'',
    "python chained": 'Traceback (most recent call last):\n  File "{dir}/a.py", line {n}, in f\n    d[k]\nKeyError: {n}\n\nDuring handling of the above exception, another exception occurred:\n\nTraceback (most recent call last):\n  File "{dir}/a.py", line 9, in f\n    raise E(k)\n    ^^^^^^^^^^\ndjango.core.exceptions.ImproperlyConfigured: Set the {x} variable',
    "python import": "ImportError: cannot import name '{x}' from 'werkzeug.urls' ({dir}/.venv/lib/python3.{n}/site-packages/werkzeug/urls.py)",
    "python file": "FileNotFoundError: [Errno 2] No such file or directory: '{dir}/{x}.yaml'",
    "python -m": "{dir}/.venv/bin/python{n}: No module named {x}",
    "pytest": "____ test_{n} ____\n>   x.{x}()\nE   AttributeError: module 'numpy' has no attribute '{x}'\n\nsrc/m{n}.py:{n}: AttributeError\nFAILED tests/test_a{n}.py::test_{n} - AttributeError: module 'numpy' has...\n1 failed in 0.{n}s",
    "pytest summary": "FAILED tests/test_{n}.py::test_a - ImportError: no backend for {x}\n1 failed",
    "pip": "  error: subprocess-exited-with-error\n  × python setup.py egg_info did not run successfully.\n  │ exit code: 1\n      Error: {x}_config executable not found.\nerror: metadata-generation-failed",
    "pip version": "ERROR: Could not find a version that satisfies the requirement {x}==1.{n} (from versions: 1.0, 1.{n}1)\nERROR: No matching distribution found for {x}",
    "mypy": 'src/a{n}.py:{n}: error: Library stubs not installed for "{x}"  [import-untyped]\nFound 1 error in 1 file',
    "node": "node:internal/modules/cjs/loader:{n}\n  throw err;\n  ^\n\nError: Cannot find module '{x}'\nRequire stack:\n- {dir}/index.js\n    at Module._load (node:internal/loader:{n}:27)",
    "node esm": "Error [ERR_MODULE_NOT_FOUND]: Cannot find package '{x}' imported from {dir}/m{n}.js",
    "node require": "Error [ERR_REQUIRE_ESM]: require() of ES Module {dir}/node_modules/{x}/source/index.js from {dir}/a{n}.js not supported.",
    "node scoped": "Error: Cannot find module '@acme/{x}'",
    "jest": "FAIL src/a{n}.test.js\n  ● cart › adds {n}\n\n    ReferenceError: {x} is not defined\n\n      at Object.<anonymous> (src/a.js:{n}:5)\nTests: 1 failed",
    "npm": 'npm ERR! code ERESOLVE\nnpm ERR! ERESOLVE unable to resolve dependency tree\nnpm ERR! While resolving: app{n}@1.0.0\nnpm ERR! Could not resolve dependency:\nnpm ERR! peer react@"^16.0" from {x}@2.{n}.0\nnpm ERR! A complete log is in {dir}/x.log',
    "npm script": 'npm error Missing script: "{x}"\nnpm error\nnpm error A complete log of this run can be found in: {dir}/{n}.log',
    "vite": '[vite]: Rollup failed to resolve import "{x}" from "{dir}/src/m{n}.ts".',
    "webpack": "ERROR in ./src/a{n}.js {n}:0\nModule not found: Error: Can't resolve '{x}' in '{dir}/src'",
    "tsc": "> tsc -b\nsrc/a{n}.ts({n},7): error TS2307: Cannot find module '{x}' or its corresponding type declarations.",
    "tsc pretty": "\x1b[96msrc/a{n}.ts\x1b[0m:\x1b[93m{n}\x1b[0m:3 - \x1b[91merror\x1b[0m TS2304: Cannot find name '{x}'.",
    "eslint": "{dir}/a.js\n  {n}:7  error  '{x}' is not defined  no-undef\n\n✖ 1 problem (1 error, 0 warnings)",
    "go": "# example/app{n}\n./m{n}.go:{n}:2: undefined: {x}",
    "go module": "m{n}.go:{n}:2: no required module provides package github.com/acme/{x}; to add it:\n\tgo get github.com/acme/{x}",
    "rust": "   Compiling a{n} v0.1.0 ({dir})\nerror[E0432]: unresolved import `{x}`\n --> src/main.rs:{n}:5\nerror: could not compile `a{n}`",
    "rust build": "error: failed to run custom build command for `{x}-sys v0.9.{n}`",
    "gcc": "a{n}.c:{n}:10: fatal error: {x}/api.h: No such file or directory\ncompilation terminated.\nmake: *** [Makefile:{n}: a.o] Error 1",
    "ld": "/usr/bin/ld: /tmp/cc{n}.o: in function `main':\na.c:(.text+0x{n}): undefined reference to `{x}'\ncollect2: error: ld returned 1 exit status",
    "loader": "./a{n}: error while loading shared libraries: lib{x}.so.1: cannot open shared object file",
    "cmake": "CMake Error at {dir}/CMakeLists.txt:{n} (find_package):\n  Could NOT find {x} (missing: INCLUDE_DIR)",
    "javac": "A{n}.java:{n}: error: cannot find symbol\n    {x} a;\n    ^\n  symbol:   class {x}\n  location: class A{n}",
    "maven": "[ERROR] COMPILATION ERROR :\n[ERROR] {dir}/A{n}.java:[{n},8] package org.{x} does not exist\n[INFO] BUILD FAILURE",
    "jvm": 'Exception in thread "main" java.lang.RuntimeException: start {n}\n\tat A.main(A.java:{n})\nCaused by: java.lang.ClassNotFoundException: org.{x}.Driver\n\tat B.c(B.java:{n})',
    "gradle": "FAILURE: Build failed with an exception.\n\n* What went wrong:\nExecution failed for task ':app{n}:compile'.\n> Could not find com.acme:{x}:1.{n}.\n\n* Try:",
    "kotlin": "e: file://{dir}/A{n}.kt:{n}:5 Unresolved reference: {x}",
    "dotnet": "{dir}/A{n}.cs({n},7): error CS0246: The type or namespace name '{x}' could not be found [{dir}/a{n}.csproj]",
    "ruby": "{dir}/a{n}.rb:{n}:in `require': cannot load such file -- {x} (LoadError)\n\tfrom a.rb:1",
    "php": 'PHP Fatal error:  Uncaught Error: Class "{x}" not found in {dir}/a{n}.php:{n}',
    "elixir": "** (UndefinedFunctionError) function {x}.run/1 is undefined\n    (app 0.1.{n}) lib/a.ex:{n}",
    "swift": "{dir}/A{n}.swift:{n}:8: error: no such module '{x}'",
    "bash": "/bin/bash: line {n}: {x}: command not found",
    "apt": "Reading package lists...\nE: Unable to locate package {x}",
    "psql": 'psql:{dir}/s{n}.sql:{n}: ERROR:  relation "{x}" does not exist\nLINE {n}: select',
    "mysql": "ERROR 1146 (42S02) at line {n}: Table 'shop.{x}' doesn't exist",
    "docker": "#8 {n}.21 ModuleNotFoundError: No module named '{x}'\n#8 ERROR: process did not complete successfully: exit code: 1",
    "terraform": "╷\n│ Error: Invalid provider {x}\n│\n│   on main{n}.tf line {n}:\n╵",
    "log": "2026-03-{n} 10:{n}:01,123 ERROR: the {x} cache is stale (request id 9f{n}c2aa41, pid {n})",
    "own words": "the {x} index needs a rebuild first",
    "chinese": "错误：找不到模块 {x}",
}  # fmt: skip
GENERIC = [
    "",
    "Killed",
    "Segmentation fault (core dumped)",
    "make: *** [Makefile:4: test] Error 1",
    "E       assert 3 == 4\nFAILED tests/test_a.py::test_total - assert 3 == 4",
    "E       AssertionError: assert total(cart) == 4",
    "FAIL: test_total (a.T)\nAssertionError: 3 != 4\nFAILED (failures=1)",
    "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:",
    "  ● cart › adds\n\n    expect(received).toBe(expected)\n\n    Expected: 4\n    Received: 3",
    "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 3, want 4\nFAIL",
    "thread 'total' panicked at src/lib.rs:4:5:\nassertion `left == right` failed",
    "SyntaxError: invalid syntax",
    "TypeError: 'NoneType' object is not subscriptable",
    "error[E0308]: mismatched types",
    "Error: something went wrong",
    "Build failed with 2 errors",
    "Tests: 1 failed, 4 passed, 5 total",
    "FAILED tests/test_cart.py::test_total\n1 failed in 0.1s",
    "npm ERR! code 1\nnpm ERR! Test failed.  See above for more details.",
    "Command timed out after 2m 0s",
    "CONFLICT (content): Merge conflict in app.py",
]


def failure(output):
    return read_failure(plain(f"Exit code 1\n{output}"))


def signed(template, x="yaml", dir="/home/user/shop", n=12):
    return signature(failure(template.format(x=x, dir=dir, n=n)).cause)


@pytest.mark.parametrize("name", ERRORS)
def test_the_same_error_elsewhere_has_the_same_signature(name):
    assert signed(ERRORS[name])
    assert signed(ERRORS[name]) == signed(ERRORS[name], dir="/srv/b/blog", n=27)


@pytest.mark.parametrize("name", ERRORS)
def test_a_look_alike_about_another_library_has_another(name):
    assert signed(ERRORS[name]) != signed(ERRORS[name], x="redis")


@pytest.mark.parametrize("output", GENERIC)
def test_a_generic_failure_has_none(output):
    assert signature(failure(output).cause) == ""


@pytest.mark.parametrize(
    "outputs",
    [
        (
            "E   ModuleNotFoundError: No module named 'yaml'\nERROR tests/test_a.py",
            "ModuleNotFoundError: No module named 'yaml'",
            "web-1  | ModuleNotFoundError: No module named 'yaml'",
        ),
        (
            "bash: jq: command not found",
            "zsh: command not found: jq",
            "sh: 1: jq: not found",
        ),
        (
            "Error: Cannot find module 'zod'",
            "  Cannot find module 'zod' from 'src/a.test.js'",
        ),
        (
            "ImportError: cannot import name 'a' from 'flask' (/v/site-packages/flask/__init__.py)",
            "ImportError: cannot import name 'a' from 'flask' (/usr/lib/flask/__init__.py)",
        ),
        (
            "a.go:4:2: missing go.sum entry for package x.io/b (imported by shop); to add:",
            "b.go:9:2: missing go.sum entry for package x.io/b (imported by blog); to add:",
        ),
    ],
)
def test_an_error_is_the_same_under_another_command(outputs):
    assert len({signature(failure(output).cause) for output in outputs} - {""}) == 1
    assert all(signature(failure(output).cause) for output in outputs)


@pytest.mark.parametrize(
    "pair",
    [
        ("Error: request failed with status code 401", "Error: request failed with status code 503"),
        ("Error: Cannot find module './cart'", "Error: Cannot find module './user'"),
        ("Error: Cannot find module '@acme/ui'", "Error: Cannot find module '@other/ui'"),
        ("ImportError: cannot import name 'a' from 'jinja2'", "ImportError: cannot import name 'a' from 'flask'"),
        ("ImportError: No module named 'boto'", "ImportError: No module named 'boto3'"),
        tuple(f"ValidationError: 1 validation error for Settings\n{field}\n  Field required" for field in ("db_url", "port")),
    ],
)  # fmt: skip
def test_what_tells_two_errors_apart_is_kept(pair):
    assert len({signature(failure(output).cause) for output in pair}) == 2


def test_a_librarys_own_assertion_is_an_error_like_any_other():
    assert signature("AssertionError: Torch not compiled with CUDA enabled")


@pytest.mark.parametrize(
    ("output", "headline"),
    [
        (GENERIC[4], "tests/test_a.py::test_total failed: assert 3 == 4"),
        (GENERIC[6], "test_total failed: AssertionError: 3 != 4"),
        (GENERIC[9], "TestTotal failed: cart_test.go:9: got 3, want 4"),
        (GENERIC[8], "cart › adds failed: expect(received).toBe(expected) Expected: 4 Received: 3"),
        ("FAILED test_total - assert 3 == 4", "test_total failed: assert 3 == 4"),
        ("The upload failed for these:\n  logo.png", "The upload failed for these: logo.png"),
        ("out\nerr", "Exit code 1: out / err"),
        ("", "Exit code 1"),
    ],
)  # fmt: skip
def test_the_headline_names_the_test_and_the_cause(output, headline):
    assert failure(output).headline == headline


def test_the_cause_is_found_at_the_end_of_a_long_output():
    output = "compiling a unit\n" * 300_000 + "ValueError: bad locale"
    assert failure(output).headline == "ValueError: bad locale"


@given(st.lists(st.sampled_from([*ERRORS.values(), *GENERIC]) | st.text(), max_size=5))
def test_any_output_gives_one_short_line(parts):
    headline, cause = failure("\n".join(parts))
    assert len(headline.splitlines()) == 1
    assert len(headline) <= 520
    assert "/" not in signature(cause)


def test_an_output_that_only_says_error_is_said_to_name_no_cause():
    assert read_failure("Error\n") == ("failed without naming a cause", "")


def test_a_long_pasted_build_is_told_by_its_command_and_its_error_line():
    progress = "".join(f" => [{step}/90] COPY part{step} .\n" for step in range(90))
    paste = (
        f"$ ./build.sh\nBuilding...\n{progress}41.2 npm error Missing script: dist\n"
    )
    assert told_message(paste, 300) == "`./build.sh`: Missing script: dist"
