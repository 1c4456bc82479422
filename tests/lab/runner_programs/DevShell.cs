using System;
using System.Management.Automation;

// Like the real one, it only prints a message when the toolset is not installed.
[Cmdlet("Enter", "VsDevShell")]
public class EnterVsDevShell : PSCmdlet {
    [Parameter(Mandatory = true)] public string VsInstallPath { get; set; }
    [Parameter] public SwitchParameter SkipAutomaticLocation { get; set; }
    [Parameter] public string DevCmdArguments { get; set; }

    protected override void ProcessRecord() {
        foreach (var version in new[] { "14.29.30133", "14.44.35207" }) {
            if (DevCmdArguments.EndsWith("-vcvars_ver=" + version.Substring(0, 5))) {
                Environment.SetEnvironmentVariable("VCToolsVersion", version);
                return;
            }
        }
        WriteObject("[ERROR:vcvars.bat] Toolset directory was not found.");
    }
}
