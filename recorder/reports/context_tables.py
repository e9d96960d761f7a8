"""What files and dependencies say about a project. All names are lower case."""

# A manifest or marker at the project's root, or beside a touched file.
MANIFESTS = {
    "pyproject.toml": "python", "requirements.txt": "python", "setup.py": "python",
    "Pipfile": "python", "package.json": "node", "tsconfig.json": "typescript",
    "deno.json": "deno", "go.mod": "go", "Cargo.toml": "rust", "pom.xml": "java",
    "build.gradle": "java", "build.gradle.kts": "kotlin", "Gemfile": "ruby",
    "composer.json": "php", "mix.exs": "elixir", "pubspec.yaml": "dart",
    "Package.swift": "swift", "CMakeLists.txt": "cmake", "Dockerfile": "docker",
    "docker-compose.yml": "docker", "compose.yaml": "docker", "Chart.yaml": "helm",
    "main.tf": "terraform",
}  # fmt: skip

SUFFIXES = {
    "py": "python", "ipynb": "jupyter", "js": "javascript", "mjs": "javascript",
    "cjs": "javascript", "jsx": "javascript", "ts": "typescript", "tsx": "typescript",
    "vue": "vue", "svelte": "svelte", "go": "go", "rs": "rust", "java": "java",
    "kt": "kotlin", "scala": "scala", "rb": "ruby", "php": "php", "cs": "c#",
    "csproj": "c#", "c": "c", "cc": "c++", "cpp": "c++", "hpp": "c++", "swift": "swift",
    "dart": "dart", "ex": "elixir", "exs": "elixir", "heex": "phoenix", "hs": "haskell",
    "lua": "lua", "zig": "zig", "r": "r", "jl": "julia", "sh": "shell", "sql": "sql",
    "tf": "terraform", "css": "css", "scss": "css", "html": "html", "prisma": "prisma",
    "proto": "protobuf", "sol": "solidity", "gd": "godot",
}  # fmt: skip

# Programs that the task ran.
PROGRAMS = {
    "pytest": "pytest", "ruff": "ruff", "mypy": "mypy", "npm": "node", "npx": "node",
    "pnpm": "node", "yarn": "node", "jest": "jest", "vitest": "vitest", "cargo": "rust",
    "go": "go", "mvn": "maven", "gradlew": "gradle", "dotnet": ".net", "docker": "docker",
    "kubectl": "kubernetes", "terraform": "terraform", "psql": "postgresql", "mix": "elixir",
}  # fmt: skip

WEB, API, CLI = "web application", "web service", "command-line tool"
MOBILE, DESKTOP, DATA = "mobile app", "desktop app", "data project"
INFRASTRUCTURE, LIBRARY, GAME = "infrastructure", "library", "game"
# Where a project is several of these, the first counts.
PROJECT_TYPES = (MOBILE, DESKTOP, GAME, WEB, API, CLI, DATA, INFRASTRUCTURE, LIBRARY)

# Dependency: its name in the stack, and the type of project that it implies.
DEPENDENCIES = {
    "django": ("django", WEB), "flask": ("flask", API), "fastapi": ("fastapi", API),
    "streamlit": ("streamlit", WEB), "click": ("click", CLI), "typer": ("typer", CLI),
    "pandas": ("pandas", DATA), "polars": ("polars", DATA), "pyspark": ("spark", DATA),
    "torch": ("pytorch", DATA), "tensorflow": ("tensorflow", DATA),
    "scikit-learn": ("scikit-learn", DATA), "pygame": ("pygame", GAME),
    "next": ("next.js", WEB), "nuxt": ("nuxt", WEB), "react": ("react", WEB),
    "vue": ("vue", WEB), "svelte": ("svelte", WEB), "@angular/core": ("angular", WEB),
    "astro": ("astro", WEB), "express": ("express", API), "fastify": ("fastify", API),
    "koa": ("koa", API), "hono": ("hono", API), "@nestjs/core": ("nestjs", API),
    "react-native": ("react native", MOBILE), "flutter": ("flutter", MOBILE),
    "com.android.application": ("android", MOBILE), "electron": ("electron", DESKTOP),
    "tauri": ("tauri", DESKTOP), "commander": ("commander", CLI), "yargs": ("yargs", CLI),
    "gin-gonic/gin": ("gin", API), "labstack/echo": ("echo", API),
    "gofiber/fiber": ("fiber", API), "go-chi/chi": ("chi", API),
    "spf13/cobra": ("cobra", CLI), "axum": ("axum", API), "actix-web": ("actix", API),
    "clap": ("clap", CLI), "bevy": ("bevy", GAME), "rails": ("rails", WEB),
    "sinatra": ("sinatra", API), "laravel/framework": ("laravel", WEB),
    "org.springframework.boot": ("spring boot", API), "phoenix": ("phoenix", WEB),
    "psycopg": ("postgresql", ""), "psycopg2": ("postgresql", ""), "pg": ("postgresql", ""),
    "psycopg2-binary": ("postgresql", ""), "asyncpg": ("postgresql", ""),
    "mysql2": ("mysql", ""), "pymysql": ("mysql", ""), "mongoose": ("mongodb", ""),
    "pymongo": ("mongodb", ""), "tailwindcss": ("tailwind", ""), "gorm.io/gorm": ("gorm", ""),
    "@prisma/client": ("prisma", ""), "@playwright/test": ("playwright", ""),
} | {
    name: (name, "")
    for name in (
        "celery", "eslint", "graphql", "jest", "junit", "langchain", "mocha", "numpy",
        "playwright", "prisma", "pydantic", "pytest", "redis", "rspec", "serde",
        "sqlalchemy", "sqlx", "stripe", "tokio", "typescript", "vite", "vitest", "webpack",
    )
}  # fmt: skip

# What a manifest's own text declares, where no framework says more.
DECLARATIONS = (
    (
        r'(?m)^\[(?:project|tool\.poetry)\.scripts\]|console_scripts|"bin"\s*:|^\[\[bin\]\]',
        CLI,
    ),
    (r'(?m)^\[lib\]|^\[build-system\]|"exports"\s*:', LIBRARY),
)
STACK_TYPES = {"terraform": INFRASTRUCTURE, "helm": INFRASTRUCTURE, "jupyter": DATA}

# Words of dependencies, of a manifest's description and of touched paths. A domain is
# named when two of its words are there, since one alone is often chance.
DOMAINS = {
    "e-commerce": "cart checkout shop shopify storefront ecommerce commerce coupon sku orders products",
    "payments": "payment payments stripe paypal invoice invoices billing refund refunds subscription",
    "finance": "ledger accounting portfolio trading bank banking loan tax finance ccxt",
    "healthcare": "patient patients clinic clinical fhir hl7 dicom medical prescription",
    "machine learning": "torch tensorflow scikit transformers keras xgboost training inference",
    "language models": "openai anthropic langchain llm llms embeddings prompts rag",
    "data engineering": "airflow dbt dagster pyspark etl warehouse kafka dags",
    "authentication": "auth oauth oauth2 jwt login sso passport saml",
    "education": "course courses student students lesson lessons quiz",
    "games": "pygame bevy phaser godot sprite sprites game player",
    "blockchain": "solidity ethers web3 hardhat blockchain wallet",
    "devops": "terraform helm kubernetes k8s ansible workflows deploy",
}  # fmt: skip
