# Reads a JSON list of {place, text} from standard input and prints each syntax error. Runs none of the scripts.
$ErrorActionPreference = 'Stop'
foreach ($script in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $problems = $null
    [void][System.Management.Automation.Language.Parser]::ParseInput($script.text, [ref]$null, [ref]$problems)
    foreach ($problem in $problems) {
        $message = $problem.Message -replace '\s+', ' '
        [Console]::WriteLine("$($script.place): line $($problem.Extent.StartLineNumber): $message")
    }
}
