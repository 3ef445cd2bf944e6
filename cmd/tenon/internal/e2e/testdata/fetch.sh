# Each function unpacks a published project into the working folder, using its registry's own client.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go_module() { # MODULE@VERSION
  cp -R "$(cd "$scratch" && go mod download -json "$1" | sed -n 's/.*"Dir": "\(.*\)".*/\1/p')/." .
  chmod -R u+w .
}

# The source distribution, with a virtual environment that holds only the further requirements.
sdist() { # NAME==VERSION REQUIREMENT...
  python3 -m venv .venv
  .venv/bin/pip download -q --no-deps --no-binary "${1%%=*}" -d "$scratch" "$1"
  tar xzf "$scratch"/*.tar.gz --strip-components 1 --no-same-owner
  if [ $# -gt 1 ]; then .venv/bin/pip install -q "${@:2}"; fi
}

npm_package() { # NAME@VERSION
  tar xzf "$scratch/$(cd "$scratch" && npm pack --silent "$1")" --strip-components 1 --no-same-owner
}

# For a project whose npm package leaves out its tests. This keeps apt's state apart from the machine's.
debian_source() { # SUITE NAME=VERSION
  mkdir -p "$scratch/lists/partial" "$scratch/cache" "$scratch/none"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $1 main" >"$scratch/sources.list"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$scratch/sources.list" -o Dir::Etc::SourceParts="$scratch/none"
    -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch/cache")
  (cd "$scratch" && "${apt[@]}" update && "${apt[@]}" source --download-only --tar-only "$2")
  tar xf "$scratch"/*.orig.tar.* --strip-components 1 --no-same-owner
}

# Only the packages that the tests need, which are far fewer than a project's devDependencies.
node_modules() { # NAME@VERSION...
  npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$scratch/modules" "$@"
  mv "$scratch/modules/node_modules" .
}

crate() { # NAME VERSION
  cargo init -q --lib --vcs none --name scratch "$scratch/crate"
  (cd "$scratch/crate" && cargo add -q "$1@=$2" && cargo vendor -q >/dev/null)
  cp -R "$scratch/crate/vendor/$1/." .
}

# The project's own pom, with its sources and its tests' sources back in their usual folders.
maven_artifact() { # GROUP:ARTIFACT:VERSION
  local part
  for part in pom jar:sources jar:test-sources; do
    (cd "$scratch" && mvn -B -q org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy -Dartifact="$1:$part" -DoutputDirectory=.)
  done
  cp "$scratch"/*.pom pom.xml
  mkdir -p src/main/java src/test/java
  (cd src/test/java && jar xf "$scratch"/*-test-sources.jar && rm -r META-INF "$scratch"/*-test-sources.jar)
  # What isn't Java was a resource.
  cp -R src/test/java src/test/resources
  find src/test/resources -name '*.java' -delete
  find src/test/java -type f ! -name '*.java' -delete
  (cd src/main/java && jar xf "$scratch"/*-sources.jar && rm -r META-INF)
}
