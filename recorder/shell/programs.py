"""Programs and subcommands, by what their success shows."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


PROGRAMS = {
    "test": _names(
        """pytest py.test unittest doctest nose2 nosetests tox nox behave jest vitest
        mocha ava jasmine karma tap rspec cucumber phpunit pest paratest behat ctest
        bats prove busted gotestsum ginkgo nextest molecule newman hurl"""
    ),
    "build": _names(
        """tsc vue-tsc svelte-check mypy pyright basedpyright py_compile compileall gcc
        g++ cc c++ clang clang++ rustc javac kotlinc scalac swiftc ghc nvcc gfortran
        make gmake ninja msbuild xcodebuild webpack rollup esbuild tsup sphinx-build
        pdflatex xelatex latexmk hugo"""
    ),
    "lint": _names(
        """flake8 pylint pyflakes eslint oxlint stylelint rubocop standardrb shellcheck
        hadolint yamllint actionlint markdownlint golangci-lint staticcheck phpstan
        psalm phpcs swiftlint ktlint detekt clang-tidy cppcheck tflint ansible-lint
        luacheck textlint markdownlint-cli2 vale codespell lint-imports bandit kubeconform"""
    ),
}
# Programs whose subcommand, script or target says what they do.
RUNNERS = _names(
    """npm pnpm yarn bun deno cargo go make gmake just task rake rails mix mvn mvnw
    gradle gradlew sbt lein dotnet swift xcodebuild bazel bazelisk buck2 meson
    ninja zig stack cabal dune flutter dart composer artisan manage.py django-admin ng
    nx turbo lerna next nuxt vite astro gatsby playwright cypress docker podman
    docker-compose terraform tofu helm dbt mkdocs jekyll ruff biome hatch pdm poetry uv
    forge hardhat rebar3 pio idf.py colcon ant fastlane pre-commit promtool packer
    mise moon poe invoke pixi mage vp"""
)
ACTIONS = {
    "test": _names("test tests spec specs e2e nextest verify unittest runtest pytest"),
    "build": _names(
        """build compile assemble package typecheck type-check types tsc check
        validate"""
    ),
    "lint": _names("lint fmt:check format:check clippy vet analyze credo dialyzer"),
}
# Subcommands whose arguments are names, not actions: `npm install test`.
NOT_ACTIONS = _names(
    """install i add remove rm uninstall update get init new generate g clean help list
    info view show why up down restart logs ps images pull push search"""
)
# With one of these, a script's name such as `test:setup` stands for no check.
NO_CHECKS = _names("watch install seed setup prepare migrate")
# Runners that take several targets: `mvn clean test`.
BUILDERS = _names("make gmake mvn mvnw gradle gradlew sbt xcodebuild")
# Any other target of make is taken to build something.
CHORES = _names(
    """clean install uninstall run dev serve start stop up down deploy fmt format migrate
    seed setup help"""
)
# Programs whose first or second argument settles their kind.
PAIRS = {
    "test": "npm t, make check, node --test, cypress run",
    "build": "mvn install, mvnw install, cmake --build, nginx -t",
    "lint": "node --check, bash -n, php -l, black --check, prettier --check,"
    " pre-commit run, ruff check, biome check",
    "": "go run, cargo run, dotnet run",
}
KIND_OF_PAIR = {pair: kind for kind in PAIRS for pair in PAIRS[kind].split(", ")}
# With one of these a program checks nothing.
IDLE_OPTIONS = _names(
    """--version -version --help -h --collect-only --co --list --listTests --dry-run
    --init --watch --watchAll --showConfig --fixtures --markers"""
)
# What stands before the real command: alone, or with a subcommand.
WRAPPERS = _names(
    "env time timeout stdbuf xvfb-run corepack dotenv npx bunx pnpx uvx cross-env"
)
WRAPPING_SUBCOMMANDS = dict.fromkeys(
    _names("uv poetry pipenv pdm rye pipx conda mamba pixi coverage"), "run"
) | dict.fromkeys(_names("bundle pnpm npm yarn mise fnm asdf"), "exec")
OPTIONS_WITH_VALUE = _names(
    """--with --python --project --directory --extra --group --package -n -p -u -w -e -c -C
    --prefix --filter --workspace --cwd -f --file -W -X"""
)
INTERPRETERS = _names(
    "python py pypy node tsx ts-node ruby php perl bash sh zsh Rscript"
)
# What keeps the repository and the machine in order, and says nothing of the code.
HOUSEKEEPING = _names("git gh glab mkdir rmdir rm touch kill pkill killall xargs chmod")
WRAPPED = (
    _names("git gh npm npx pnpm yarn bun cargo go mix uv python python3")
    | PROGRAMS["test"]
)
NO_WRAPPERS = HOUSEKEEPING | RUNNERS | INTERPRETERS | _names("cp mv ln")
READERS = _names("cat head nl sed tail")
VERBOSITY = _names("-q -qq -v -vv --quiet --verbose --silent --tb --color --no-color")

# The patterns below are matched against the start of a simple command.
# Looking around: neither its failure nor its success says anything of the work.
LOOKS = r"""(?x)
    (?: \[+ | ag | awk | basename | bat | cat | cd | cmp | column | cut | date | df | diff
      | dirname | du | echo | e?grep | exit | export | false | fd | file | for | head
      | hexdump | id | jq | less | ll | ls | lsof | man | more | netstat | nl | od | open
      | pgrep | popd | printenv | printf | ps | pushd | pwd | read | readlink | realpath
      | rg | sed(?!.*\ (?:-\w*i|--in-place)) | seq | set | sleep | sort | source | ss
      | stat | tail | tee | test | top | tr | tree | true | type | uname | uniq | unset
      | wait | wc | whereis | which | whoami | xxd | yq | command\ -v | \.
      | find(?!.*\ -(?:delete|exec\ (?!grep|cat|wc|ls|head)))
      | xargs\ (?:-\S+\ )*(?:grep|cat|wc|ls|head)
      | curl(?!.*\ (?:-[XdoOFT]|--data|--output))
      | git\ (?: status | diff | log | show | blame | grep | ls-\S+ | rev-\S+ | describe
          | reflog | check-ignore | merge-base | cat-file | shortlog | --version
          | remote(?:\ -v$|$|\ get-url) | (?:stash|worktree)\ (?:list|show)
          | branch(?:\ -[avr]+|\ --(?:show-current|list).*)*$ | config\ --(?:get|list) )
      | gh\ (?: \w+\ (?:view|list|status|diff|checks|watch) | search
          | api(?!.*\ (?:-[XfF]|--method|--field|--input)) )
      | (?:pip3?|uv\ pip|npm|pnpm|yarn|brew|gem)\ (?:ls|freeze|view|why)
      | (?:docker|kubectl|oc|helm)\ (?:compose\ )?(?:images|inspect|get)
      | (?!git|make)\S+\ (?:[a-z]+\ )?(?<!run\ )(?:show|list|status|info|search|ps|logs|describe|outdated)
    )(?:\ |$)
"""
PUBLISHES = (
    r"git (?:add|commit|push|tag)\b|gh (?:pr|release|api)\b(?! checkout)|glab mr\b"
)
SHIPS = r"git push\b|gh (?:pr|run|release)\b|gh api \S*/pulls|glab (?:mr|ci)\b"
PATCHES = r"(?:patch|git apply|git revert)(?: |$)"
WRITES_ONLY_NAMED = r"(?:sed|perl -\w*i\S*|cp|(?:git )?(?:mv|rm)|touch|ln)(?: |$)"
NO_NEW_WORK = r"(?:git(?! apply)|gh|glab|mkdir|rmdir|chmod|p?kill)(?: |$)"
MENDS = (
    r"^(?!git|.*--(?:check|diff|dry)|.*[:-]check).*?(?:(?: --?|:)(?:fix|write|w|apply)\b"
    r"|fmt\b|(?<!-)\bformat\b|^(?:black|isort)\b| -u$|(?i:update-?snap|snapshot-update))"
)
# A script given on the command line is an experiment, unless it changes something.
INLINE_SCRIPT = r"(?:python|node|bun|ruby|php) (?:-[cer]? |<<)"
SCRIPT_WRITES = (
    r"""write_text|write_bytes|writeFile|(?<![.\w])open\([^\n]{0,200}['"][wa]b?['"]"""
)
SCRIPT_CHANGES = SCRIPT_WRITES + (
    r"|unlink|mkdir|makedirs|rename|os\.remove|shutil|subprocess|system\(|execute|execSync"
)
# Work on the machine that someone who redoes a task has to repeat.
SETS_UP = (
    r"(?!git|gh)\S+ (?:\S+ ){0,2}?(?:install|i|add|remove|uninstall|upgrade|get|tidy|sync"
    r"|\S*(?:migrate|generate|codegen)\S*)(?: |$)|(?:git )?mv |ln "
)

# The language of a program's checks. Others, such as make, may run any.
LANGUAGES = {
    program: language
    for language, programs in {
        "python": "python pytest py.test unittest tox nox mypy pyright ruff flake8 pylint",
        "node": "node npm pnpm yarn bun deno jest vitest mocha playwright tsc eslint",
        "go": "go gotestsum ginkgo golangci-lint",
        "rust": "cargo rustc",
        "jvm": "mvn mvnw gradle gradlew sbt javac",
        "ruby": "ruby rspec rails rubocop",
        "php": "php phpunit pest composer",
        "elixir": "mix",
        "dotnet": "dotnet",
    }.items()
    for program in programs.split()
}
# Options that choose tests by name, and those that leave some out.
CHOOSES_TESTS = (
    r"-k|-t|-g|-e|-m|--?run|--grep|--filter|--tests?|--testNamePattern|-Dtest"
)
SKIPS_TESTS = (
    r" --?(?:deselect|ignore\S*|skip\S*|exclude\S*|grep-invert|testPathIgnorePatterns"
    r"|DskipTests|short)\b| -[km] .*\bnot "
)
# What git and its hosts do to a repository's history, as opposed to fetching it.
MOVES_HISTORY = (
    r"^git (?:commit|push|pull|merge|rebase|cherry-pick|reset|tag|branch -[dDmM])(?: |$)"
    r"|^gh (?:pr (?:create|merge|edit|ready|close)|release create)"
)
