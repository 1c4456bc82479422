# Reads a JSON list of {place, text} from standard input and prints each syntax error. Runs none of the scripts.
# With a `name`, it also prints each command and variable that has it.
$ErrorActionPreference = 'Stop'
foreach ($script in [Console]::In.ReadToEnd() | ConvertFrom-Json) {
    $problems = $null
    $tree = [System.Management.Automation.Language.Parser]::ParseInput($script.text, [ref]$null, [ref]$problems)
    foreach ($problem in $problems) {
        $message = $problem.Message -replace '\s+', ' '
        [Console]::WriteLine("$($script.place): line $($problem.Extent.StartLineNumber): $message")
    }
    if ($script.name) {
        $tree.FindAll({ "$($args[0].VariablePath)$($args[0].CommandElements | Select-Object -First 1)" -cmatch $script.name }, $true) |
            ForEach-Object { [Console]::WriteLine("$($script.place): $_ is code") }
    }
}
