"""What every other folder uses: errors, results, progress, arrays and machine limits."""
