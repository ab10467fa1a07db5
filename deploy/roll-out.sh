# Serve a finished model: sh roll-out.sh /models/next /models/default
#
# The folder moves into versions/, and the served name becomes a link to it. Nothing is deleted,
# because on NFS a server crashes when another machine deletes the files that it has mapped.
set -eu
model=$(realpath "$1")
cd "$(dirname "$2")"
name=$(basename "$2")
version=versions/$name-$(date -u +%Y%m%dT%H%M%S.%NZ)

if [ ! -f "$model/manifest.json" ]; then
    echo "error: $model is not a model" >&2
    exit 2
fi
if [ -d "$name" ] && [ ! -L "$name" ]; then
    echo "error: $2 is a folder, and must be a link; move it into versions/ and link to it" >&2
    exit 2
fi
mkdir -p versions
mv -T "$model" "$version"
ln -sfT "$version" ".$name.link"
mv -T ".$name.link" "$name"
echo "$name is now $version"
