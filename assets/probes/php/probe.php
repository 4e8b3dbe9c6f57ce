<?php
// Has PHPUnit write its TeamCity log: the one report that every version writes test by test, as it goes.
(function () {
    $folder = getenv('PATCHPILOT_PROBES');
    $arguments = $_SERVER['argv'] ?? [''];
    if (!$folder || !preg_match('/^phpunit[-\d.]*(phar)?$/', basename($arguments[0]))) return;
    if (preg_grep('/^--(version|help|list-.*|log-teamcity.*)$/', $arguments)) return;
    // A PHPUnit that a test starts is that test's own business.
    putenv('PATCHPILOT_PROBES');
    unset($_SERVER['PATCHPILOT_PROBES'], $_ENV['PATCHPILOT_PROBES']);

    $log = sprintf('%s/reports/phpunit.%d.%d.log', $folder, microtime(true) * 1000, getmypid());
    $program = array_shift($arguments);
    $arguments = array_values(preg_grep('/^--stop-on-/', $arguments, PREG_GREP_INVERT));
    $added = ['--log-teamcity', $log];

    // No option overrules a configuration that stops at the first failure. The copy's paths need it to lie alongside.
    $settings = current(array_filter(['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'], 'is_file'));
    foreach ($arguments as $index => $argument) {
        if ($argument === '-c' || $argument === '--configuration') $settings = $arguments[$index + 1] ?? '';
        if (strpos($argument, '--configuration=') === 0) $settings = substr($argument, 16);
    }
    $text = is_file((string) $settings) ? file_get_contents($settings) : '';
    $patient = preg_replace('/\sstopOn\w+\s*=\s*["\']true["\']/', '', $text);
    if ($patient !== $text && file_put_contents($copy = dirname(realpath($settings)) . '/.phpunit.patchpilot.xml', $patient)) {
        register_shutdown_function(function () use ($copy) { @unlink($copy); });
        $named = str_replace([$settings], [$copy], $arguments);
        if ($named === $arguments) array_push($added, '--configuration', $copy);
        $arguments = $named;
    }

    if (is_file("$folder/only") && !preg_grep('/^--filter/', $arguments)) {
        $names = ['(?!)'];
        foreach (array_filter(explode("\n", file_get_contents("$folder/only")), 'is_file') as $file) {
            preg_match_all('/\bclass\s+(\w+)/', file_get_contents($file), $classes);
            $names = array_merge($names, $classes[1], [preg_quote(basename($file), '/')]);
        }
        array_push($added, '--filter', '/\b(' . implode('|', $names) . ')\b/');
    }
    $_SERVER['argv'] = $GLOBALS['argv'] = array_merge([$program], $added, $arguments);
    $_SERVER['argc'] = $GLOBALS['argc'] = count($_SERVER['argv']);

    // PHPUnit loads every test file before it runs any, and gives up at the first that fails.
    register_shutdown_function(function () use ($log) {
        if (is_file($log) && filesize($log) > 0) return;
        $isTest = function ($file) { return substr($file, -8) === 'Test.php' && !strpos($file, '/vendor/'); };
        $tests = array_filter(get_included_files(), $isTest);
        $escaped = strtr((string) end($tests), ['|' => '||', "'" => "|'", ']' => '|]', '[' => '|[']);
        file_put_contents($log, "##teamcity[nothingRan lastFile='$escaped']\n");
    });
})();
