# mvn test, for the downloads alone
# No test runs, and code that does not compile is left for the baseline to report.
work=$(mktemp -d)
maven() {
  mvn --batch-mode ${PATCHPILOT_MAVEN_SETTINGS:+-gs "$PATCHPILOT_MAVEN_SETTINGS"} "$@" \
    >"$work/log" 2>&1 || { tail -n 40 "$work/log"; exit 1; }
}
fetch() {
  maven --fail-never test $SKIP_CHECKS -Dmaven.compiler.failOnError=false -Djvm="$work/bin/java"
}

# Surefire fetches its provider only when it has a class to run. So it gets an empty one, and a java that does nothing.
mkdir "$work/bin" && echo '#!/bin/sh' >"$work/bin/java" && chmod +x "$work/bin/java"
find . -name src -prune -o -name pom.xml -print | while IFS= read -r pom; do
  mkdir -p "${pom%/*}/target/test-classes" && : >"${pom%/*}/target/test-classes/PlaceholderTest.class"
done
fetch

# Even a plugin that is skipped can refuse an older Maven. A newer one is an artifact like any other, and goes where
# a wrapper would put it.
if grep -q 'requires Maven version 3' "$work/log"; then
  name=apache-maven version=3.9.11 folder=$HOME/.m2/wrapper/dists/supplied
  (cd "$work" && maven org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
    "-Dartifact=org.apache.maven:$name:$version:tar.gz:bin" "-DoutputDirectory=$work") || exit
  mkdir -p "$folder" && tar -xzf "$work/$name-$version-bin.tar.gz" -C "$folder" || exit
  PATH=$folder/$name-$version/bin:$PATH
  fetch
fi

# Maven would keep the classes and resources of files that a later commit deletes.
find . -name src -prune -o -type d \( -path '*/target/classes' -o -path '*/target/test-classes' \
  -o -path '*/target/maven-status' -o -path '*/target/surefire-reports' \) -prune -exec rm -rf {} +
# Offline, it refuses what it remembers fetching from a mirror that it is no longer told of.
find "$HOME/.m2" -name _remote.repositories -exec rm {} +

! grep -E '^\[(ERROR|FATAL)\].*(Could not (resolve|transfer|find artifact)|Non-resolvable|not be resolved|requires Maven)' "$work/log"
