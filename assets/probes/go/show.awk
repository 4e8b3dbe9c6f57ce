# Turns the events of `go test -json` back into what the command would have printed.
function field(name) {
  if (!match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
  return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5)
}
function decode(text) {
  gsub(/\\\\/, "\001", text)
  gsub(/\\n/, "\n", text)
  gsub(/\\t/, "\t", text)
  gsub(/\\"/, "\"", text)
  gsub(/\\u003c/, "<", text)
  gsub(/\\u003e/, ">", text)
  gsub(/\\u0026/, "\\&", text)
  gsub(/\\u001b/, "\033", text)
  gsub(/\\r/, "", text)
  gsub(/\001/, "\\", text)
  return text
}
function release(key, at) {
  for (at = 1; at <= lines[key]; at++) printf "%s", decode(held[key, at])
  drop(key)
}
function drop(key, at) {
  for (at = 1; at <= lines[key]; at++) delete held[key, at]
  delete lines[key]
}
shows == "events" || !/^[{]"/ { print; next }
{
  action = field("Action")
  package = field("Package")
  test = field("Test")
  key = package " " test
  text = field("Output")
}
action ~ /output$/ {
  if (shows == "all") printf "%s", decode(text)
  else if (test != "" && text !~ /^=== /) held[key, ++lines[key]] = text
  else if (test == "" && text != "PASS\\n") printf "%s", decode(text)
  next
}
test != "" && action == "fail" { release(key) }
test != "" && (action == "pass" || action == "skip") { drop(key) }
# A test that crashed has no event for its end.
test == "" && action ~ /^(pass|fail)$/ {
  for (key in lines) if (index(key, package " ") == 1) release(key)
  fflush()
}
