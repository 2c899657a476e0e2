"""What a build is, as frozen records. Their JSON form is the snapshot."""
