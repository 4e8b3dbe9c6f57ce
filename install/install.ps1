# Installs PatchPilot's single executable on Windows, for this user. For PowerShell 5.1 or later.
#   PATCHPILOT_INSTALL_DIR   where it goes (default: %LOCALAPPDATA%\Programs\PatchPilot, which is added to PATH)
#   PATCHPILOT_DOWNLOAD_URL  where a release's files are, in place of the release that this script came with

# In a block of its own, so that `irm | iex` leaves the caller's variables alone. `exit` would close their window.
& {
  $ErrorActionPreference = 'Stop'
  # Drawing its progress bar makes Windows PowerShell download many times slower.
  $ProgressPreference = 'SilentlyContinue'

  # The release workflow fills this in.
  $releaseUrl = '@RELEASE_URL@'
  # Windows on Arm runs it too, by emulation.
  $name = 'patchpilot-windows-x64.exe'

  function Stop-Install($reason) { throw "PatchPilot was not installed: $reason" }

  function Save-Download($from, $to) {
    try { [IO.File]::WriteAllBytes($to, (Invoke-WebRequest -UseBasicParsing -Uri $from).RawContentStream.ToArray()) }
    catch { Stop-Install "$from could not be downloaded. $($_.Exception.Message)" }
  }

  # Through the registry, because [Environment] would expand each %VARIABLE% in the user's PATH for good.
  function Add-ToPath($folder) {
    $key = [Microsoft.Win32.Registry]::CurrentUser.CreateSubKey('Environment')
    $entries = @($key.GetValue('Path', '', 'DoNotExpandEnvironmentNames') -split ';' | Where-Object { $_ })
    if ($entries -notcontains $folder) {
      $key.SetValue('Path', (($entries + $folder) -join ';'), 'ExpandString')
      # Removing a variable this way tells running programs to read the environment again.
      [Environment]::SetEnvironmentVariable('PATCHPILOT_INSTALLING', [NullString]::Value, 'User')
    }
    if (($env:Path -split ';') -notcontains $folder) { $env:Path += ";$folder" }
  }

  $url = if ($env:PATCHPILOT_DOWNLOAD_URL) { $env:PATCHPILOT_DOWNLOAD_URL.TrimEnd('/') } else { $releaseUrl }
  if ($url -notmatch '^https?://') {
    Stop-Install 'this copy of the script names no release. Take it from one, or set PATCHPILOT_DOWNLOAD_URL.'
  }
  $folder = if ($env:PATCHPILOT_INSTALL_DIR) { $env:PATCHPILOT_INSTALL_DIR } else { Join-Path $env:LOCALAPPDATA 'Programs\PatchPilot' }
  $folder = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($folder)
  [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor [Net.SecurityProtocolType]::Tls12

  $draft = [IO.Directory]::CreateDirectory((Join-Path $folder ".patchpilot-$([guid]::NewGuid())")).FullName
  try {
    $sums = Join-Path $draft 'SHA256SUMS'
    Save-Download "$url/SHA256SUMS" $sums
    $listed = [regex]::Match([IO.File]::ReadAllText($sums), "(?m)^([0-9a-f]{64}) [ *]$([regex]::Escape($name))\s*$")
    if (-not $listed.Success) { Stop-Install "the release has no $name. Install the npm package." }

    $download = Join-Path $draft $name
    Save-Download "$url/$name" $download
    if ((Get-FileHash -Algorithm SHA256 -LiteralPath $download).Hash -ne $listed.Groups[1].Value) {
      Stop-Install "the checksum of $name is not the one in SHA256SUMS. Try again."
    }

    try { Move-Item -Force -LiteralPath $download -Destination (Join-Path $folder 'patchpilot.exe') }
    catch { Stop-Install "patchpilot.exe in $folder could not be replaced. Stop PatchPilot if it is running, and try again." }
  }
  finally { Remove-Item -Recurse -Force -LiteralPath $draft }

  Write-Output "PatchPilot is in $folder."
  if (-not $env:PATCHPILOT_INSTALL_DIR) { Add-ToPath $folder }
  Write-Output 'Next: patchpilot check'
}
