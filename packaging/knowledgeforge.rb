class Knowledgeforge < Formula
  desc "Build system for coding-agent instructions, skills and hooks"
  version "@VERSION@"
  license "MIT"

  # @ARCHIVES@

  def install
    bin.install "kfc"
  end

  test do
    assert_match version.to_s, shell_output("#{bin}/kfc --version")
  end
end
