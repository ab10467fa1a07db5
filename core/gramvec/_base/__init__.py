"""What every other folder uses: errors, progress, arrays, files and machine limits."""
