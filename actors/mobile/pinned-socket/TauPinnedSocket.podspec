Pod::Spec.new do |spec|
  spec.name = 'TauPinnedSocket'
  spec.version = '1.0.0'
  spec.summary = 'A WebSocket that pins the key of a Tau host.'
  spec.license = 'MIT'
  spec.authors = 'Tau'
  # CocoaPods requires these two, although a pod that is installed by its path uses neither.
  spec.homepage = 'https://tau.invalid'
  spec.source = { git: 'https://tau.invalid' }
  spec.source_files = 'ios/*.swift'
  spec.ios.deployment_target = '15.0'
  spec.swift_version = '5.9'
  spec.dependency 'Capacitor'
end
