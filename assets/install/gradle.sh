# gradle testClasses, with every dependency fetched
# By itself, Gradle fetches one only when a task uses it.
script=$(mktemp -d)/fetch.gradle
cat >"$script" <<'GROOVY'
allprojects { module ->
  module.tasks.create('fetchDependencies').doLast {
    module.configurations.toList().findAll { it.canBeResolved }.each { some ->
      try {
        some.resolve()
      } catch (error) {
        if (some.name ==~ /test(Compile|Runtime)Classpath/) throw error
      }
    }
  }.finalizedBy(module.tasks.matching { it.name == 'testClasses' })
  // Code that does not compile is left for the baseline to report.
  module.tasks.withType(JavaCompile).all { options.failOnError = false }
}
GROOVY
gradle --console=plain --continue --init-script "$script" fetchDependencies || exit
find . -name src -prune -o -type d -path '*/build/classes' -prune -exec rm -rf {} +
