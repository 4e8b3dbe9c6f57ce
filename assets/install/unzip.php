#!/usr/bin/env php
<?php
// As much of `unzip -qq <archive> -d <folder>` as Composer uses, for an image with neither unzip nor PHP's zip extension.
$archive = sys_get_temp_dir() . '/' . uniqid('composer') . '.zip';
copy($argv[$argc - 3], $archive);
(new PharData($archive))->extractTo($argv[$argc - 1], null, true);
unlink($archive);
