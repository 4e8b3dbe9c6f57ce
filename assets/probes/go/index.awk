# Takes lines of "package file", and lists the tests that each file declares. An example runs only if it states its output.
BEGIN {
  while ((found = getline line <ENVIRON["ONLY"]) > 0) wanted[line] = 1
  wants_all = found < 0
}
NF > 1 {
  file = substr($0, length($1) + 2)
  if (!wants_all && !(file in wanted)) next
  print "@file " $0
  example = ""
  while ((getline line <file) > 0) {
    if (line ~ /^func /) {
      name = line
      sub(/^func +/, "", name)
      sub(/[ (].*/, "", name)
      example = name ~ /^Example/ ? name : ""
      if (name ~ /^(Test|Fuzz)($|[^a-z])/ && line !~ /\*([^ ]*\.)?M *\)/) print "@test " name
    } else if (example != "" && tolower(line) ~ /^[ \t]*(\/[\/*])? *(unordered )?output:/) {
      print "@test " example
      example = ""
    }
  }
  close(file)
}
